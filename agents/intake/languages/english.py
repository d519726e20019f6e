from agents.intake.languages.language import Language, Model


class English(Language):
    name = "English"
    model = Model("en_core_web_sm", "3.8.0", 12, "MIT")
