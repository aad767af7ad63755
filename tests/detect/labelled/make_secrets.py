"""Fills in this set's {{secret:FORM:N}}, so that no file holds what looks like a real key."""
import random
import string

# Each form's parts are joined only here. A number stands for that many random characters.
FORMS: dict[str, list[str | int]] = {
    "aws": ["AK", "IA", 16],
    "github": ["gh", "p_", 36],
    "jwt": ["ey", "J", 17, ".ey", "J", 30, ".", 43],
    "opaque": [32],
    "password": [12],
    "stripe": ["sk_", "test_", 24],
}


def secret(form: str, number: int) -> str:
    chance = random.Random(f"{form} {number}")
    letters = (string.ascii_uppercase if form == "aws" else string.ascii_letters) + string.digits
    return "".join(
        part if isinstance(part, str) else "".join(chance.choices(letters, k=part))
        for part in FORMS[form]
    )
