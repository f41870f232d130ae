"""One job on many inputs: in parallel, resumable, and never at the cost of a user's file."""

from rima.study.run import Outcome, Progress, Row, Study, Work, Workplace

__all__ = ["Outcome", "Progress", "Row", "Study", "Work", "Workplace"]
