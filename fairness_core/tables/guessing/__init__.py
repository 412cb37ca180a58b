"""Guesses what columns mean. Each subject scores how well a column fits each of its roles."""

from fairness_core.tables.guessing.attributes import protected_attributes
from fairness_core.tables.guessing.choosing import SURE, Choice, Chooser, Guess, Question
from fairness_core.tables.guessing.profiles import Profile, profile, profiles

__all__ = [
    "SURE",
    "Choice",
    "Chooser",
    "Guess",
    "Profile",
    "Question",
    "profile",
    "profiles",
    "protected_attributes",
]
