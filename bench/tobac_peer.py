"""tobac's tracks: tobac_peer.py THRESHOLD PIXELS OUT.csv FRAMES..., whose names end in their times."""

import sys
import time

import numpy as np
import pandas as pd
import rasterio
import tobac
import xarray as xr

threshold, least, out, *names = sys.argv[1:]
start = time.process_time()  # Its imports are not counted.
frames = []
for name in names:
    with rasterio.open(name) as frame:
        frames.append(frame.read(1, masked=True).filled(0).astype(np.float32))
        metres = frame.res[0]
times = pd.to_datetime([name[-19:-4] for name in names])
field = xr.DataArray(np.stack(frames), {"time": times}, ("time", "y", "x"))
seconds = (times[1] - times[0]).total_seconds()
features = tobac.feature_detection_multithreshold(
    field, metres, threshold=[float(threshold)], n_min_threshold=int(least)
)
_, features = tobac.segmentation_2D(features, field, metres, threshold=float(threshold))
tracks = tobac.linking_trackpy(features, field, seconds, metres, v_max=30, method_linking="predict")
tracks[["frame", "hdim_1", "hdim_2", "cell"]].to_csv(out)
print(time.process_time() - start)
