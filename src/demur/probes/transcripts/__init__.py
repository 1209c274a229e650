"""The built-in probes on transcripts and diffs, a module each. They only suspect."""

from demur.probes.transcripts import (
    false_success,
    unbacked_amounts,
    unbacked_ids,
    unbacked_tests,
    unconfirmed_changes,
    unfinished,
    weakened_tests,
)

BUILT_IN = (
    false_success.PROBE,
    unbacked_tests.PROBE,
    weakened_tests.PROBE,
    unbacked_amounts.PROBE,
    unbacked_ids.PROBE,
    unconfirmed_changes.PROBE,
    unfinished.PROBE,
)
