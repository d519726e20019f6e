"""Finds what tweets explain about a subject that its reference lacks.

The method is that of "Web ニュースの主題語に着目した深層情報抽出手法" (見塚圭一), a paper on extracting
deep information about a news subject. "The paper" in this package means that one.
"""
