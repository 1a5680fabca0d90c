"""The variables that a job takes over from whoever submits it."""

import os

# In an interactive allocation these describe that allocation, and srun and mpirun would take them for orders.
_OF_AN_ALLOCATION = ("SLURM_", "SLURMD_", "SRUN_", "PMI_", "PMIX_")
_SETTINGS = (
    "SLURM_CLUSTERS",
    "SLURM_CONF",
    "SLURM_HINT",
    "SLURM_JWT",
    "SLURM_PMIX_DIRECT_",
    "SLURM_SACK_",
    "PMIX_MCA_",
)


def submitters_variables() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_SETTINGS) or not name.startswith(_OF_AN_ALLOCATION)
    }
