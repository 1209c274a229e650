"""Retractions and lesser notices, applied to a verdict."""

from collections.abc import Sequence
from dataclasses import replace

from demur.core.evidence import ProbeResult
from demur.core.subjects import ReferenceStatus
from demur.references.matching.records import Nature, Notice
from demur.references.matching.verdicts import ReferenceVerdict


def with_notices(
    verdict: ReferenceVerdict, notices: Sequence[Notice], searched: Sequence[str]
) -> ReferenceVerdict:
    """`searched` names the sources that would have shown a retraction of this work."""
    reinstatements = [notice for notice in notices if notice.nature is Nature.REINSTATEMENT]
    standing = [
        notice
        for notice in notices
        if notice.nature is Nature.RETRACTION and not any(_undoes(later, notice) for later in reinstatements)
    ]
    if standing:
        notice = max(standing, key=lambda one: (bool(one.reason), bool(one.issued)))
        message = f"Retracted or withdrawn, according to {_described(notice)}."
        if verdict.status is not ReferenceStatus.UNCHECKED:
            message += f" {verdict.message}"
        verdict = replace(
            verdict, message=message, sources=tuple(dict.fromkeys((*verdict.sources, notice.source)))
        )
        if verdict.result is ProbeResult.REFUTES:
            return verdict
        return replace(verdict, status=ReferenceStatus.RETRACTED, result=ProbeResult.SUSPECTS)
    lesser = {notice.nature: notice for notice in notices if notice.nature is not Nature.RETRACTION}
    remarks = [f"Note the {nature} in {_described(notice)}." for nature, notice in lesser.items()]
    if verdict.status is ReferenceStatus.VERIFIED and searched and not reinstatements:
        remarks.append(f"No retraction found in {' or '.join(searched)}.")
    return replace(verdict, message=" ".join([verdict.message, *remarks]))


def _undoes(reinstatement: Notice, retraction: Notice) -> bool:
    """A bare flag has no date, and is often left standing after a reinstatement."""
    return (
        reinstatement.issued is not None
        and (retraction.issued or reinstatement.issued) <= reinstatement.issued
    )


def _described(notice: Notice) -> str:
    details = "; ".join(filter(None, [str(notice.issued.year) if notice.issued else "", notice.reason]))
    return f"{notice.source} ({details})" if details else notice.source
