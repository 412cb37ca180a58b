"""Audits of a classifier."""

from fairness_core.audit.comparison import Comparison
from fairness_core.audit.model import AuditResult
from fairness_core.audit.running import audit, compare

__all__ = ["AuditResult", "Comparison", "audit", "compare"]
