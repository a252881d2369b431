"""The pack for pandas."""

from autograder.grading.slips.answer import Kind
from autograder.grading.slips.edits.calls import confused, options
from autograder.grading.slips.edits.scope import RARE, UNCOMMON, wraps

tidied = wraps(
    "table",
    UNCOMMON,
    Kind.MISSING,
    "{}.dropna(); {}.fillna(0); {}.drop_duplicates(); {}.reset_index(); {}.reset_index(drop=True)",
)
ordered = wraps("table", RARE, Kind.SHAPE, "{}.sort_index(); {}.sort_values(); {}.T; {}.to_numpy()")
copied = wraps("table", UNCOMMON, Kind.SHARED, "{}.copy()")
methods = confused(
    "loc iloc; head tail; count size nunique; idxmax idxmin; nlargest nsmallest; isna notna; "
    "sort_values sort_index; ffill bfill; shift diff pct_change; agg transform apply"
)
settings = options(
    {
        "ascending=False": "sort_values sort_index rank",
        "how='left'; how='outer'": "merge join",
        "drop=True": "reset_index",
        "axis=1": "drop dropna apply concat",
        "normalize=True": "value_counts",
    }
)
