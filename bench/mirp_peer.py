"""Prints as JSON a zone's texture by MIRP, which passes the IBSI's checks: mirp_peer.py LEVELS MASK."""

import json
import sys

import mirp
import numpy as np

levels, mask = (np.load(name)[None] for name in sys.argv[1:])
(table,) = mirp.extract_features(
    image=levels.astype(float),
    mask=mask.astype(int),
    by_slice=True,
    base_feature_families=["glcm", "glrlm"],
    base_discretisation_method="none",
    glcm_spatial_method="2d_average",
    glrlm_spatial_method="2d_average",
    export_features=True,
)
print(
    json.dumps(
        {name.split("_2d")[0].removesuffix("_d1"): value for name, value in table.iloc[0].items()},
        default=str,
    )
)
