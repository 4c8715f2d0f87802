"""The four main backends across n, for any solution and for the minimum, in about a minute."""

from lightsbench import Study

STUDY = Study(
    backends=["gf2", "gf2-fast", "z3", "cpsat"],
    sizes=[*range(2, 15), 18, 19],
    minimal=(False, True),
    instances=3,
    time_limit=1,
)
