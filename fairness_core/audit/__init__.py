"""Audits of a classifier."""

from fairness_core.audit.certifying import Certificate
from fairness_core.audit.comparison import Comparison
from fairness_core.audit.model import AuditResult
from fairness_core.audit.query import counts_query
from fairness_core.audit.running import audit, compare
from fairness_core.audit.steps import certify, find_subgroups
from fairness_core.audit.subgroups import Search

__all__ = [
    "AuditResult",
    "Certificate",
    "Comparison",
    "Search",
    "audit",
    "certify",
    "compare",
    "counts_query",
    "find_subgroups",
]
