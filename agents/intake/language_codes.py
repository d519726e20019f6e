"""From the ways in which inputs name a language to its two-letter code."""

import re

# Each code with its English name, as GDELT gives it, and its other codes.
_SPELLINGS = """
    af afrikaans afr; ar arabic ara; az azerbaijani aze; bg bulgarian bul; bn bengali ben; bs bosnian bos;
    ca catalan cat; cs czech ces cze; da danish dan; de german deu ger; el greek ell gre gr; en english eng;
    es spanish spa; et estonian est; fa persian fas per; fi finnish fin; fr french fra fre; gl galician glg;
    gu gujarati guj; he hebrew heb iw; hi hindi hin; hr croatian hrv; hu hungarian hun; hy armenian hye;
    id indonesian ind in; is icelandic isl; it italian ita; ja japanese jpn jp; ka georgian kat;
    kk kazakh kaz; kn kannada kan; ko korean kor; lt lithuanian lit; lv latvian lav; mk macedonian mkd;
    ml malayalam mal; mn mongolian mon; mr marathi mar; ms malay msa; ne nepali nep; nl dutch nld dut;
    no norwegian nor; pa punjabi pan; pl polish pol; pt portuguese por; ro romanian ron rum; ru russian rus;
    si sinhalese sin; sk slovak slk; sl slovenian slv; so somali som; sq albanian sqi; sr serbian srp;
    sv swedish swe; sw swahili swa; ta tamil tam; te telugu tel; th thai tha; tl tagalog tgl fil;
    tr turkish tur; uk ukrainian ukr; ur urdu urd; vi vietnamese vie; zh chinese zho chi
"""
_CODES = {name: entry.split()[0] for entry in _SPELLINGS.split(";") for name in entry.split()}
# The codes for no language in particular; X gives posts of only links or tags one that starts with q.
_NO_LANGUAGE = re.compile(r"und|zxx|mul|mis|art|nan|xx|q[a-t][a-z]")


def language_code(name: str) -> str | None:
    """None where it names no language, which leaves the language to be detected."""
    primary = re.split(r"[-_ ,]", name.strip().lower(), maxsplit=1)[0]
    is_code = re.fullmatch("[a-z]{2,3}", primary) and not _NO_LANGUAGE.fullmatch(primary)
    return _CODES.get(primary, primary if is_code else None)
