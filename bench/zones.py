"""Times and checks zones and run lengths beside their peers: ./run bench zones [zones|runs|mirp].

NEPHOS_PEERS names a Python with mahotas and mirp.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from accuracy import read
from common import BYTE_RANGE, Word, data_folder, haralick, nephos, peer_script, row, run, table
from osgeo import gdal, ogr
from speed import features

HARALICK = """energy contrast correlation variance homogeneity sumaverage sumvariance sumentropy entropy
    diffvariance diffentropy imc1 imc2"""
# Ours and MIRP's. Its means count the levels from 1, and its imc2 raises e to bits, so those are left out.
SAME = {
    "glcm": """maxprob:joint_max variance:joint_var entropy:joint_entr diffvariance:diff_var
        diffentropy:diff_entr sumvariance:sum_var sumentropy:sum_entr energy:energy contrast:contrast
        dissimilarity:dissimilarity homogeneity:inv_diff_mom correlation:corr shade:clust_shade
        prominence:clust_prom imc1:info_corr1""",
    "glrl": """sre:sre lre:lre glnu:glnu rlnu:rlnu rp:r_perc lgre:lgre hgre:hgre srlge:srlge srhge:srhge
        lrlge:lrlge lrhge:lrhge""",
}


def squares(scene: Path, count: int) -> Path:
    image, path = gdal.Open(str(scene)), scene.with_name("zones.gpkg")
    dataset = ogr.GetDriverByName("GPKG").CreateDataSource(str(path))
    layer = dataset.CreateLayer("zones", image.GetSpatialRef(), ogr.wkbPolygon)
    layer.StartTransaction()
    for x, y in (
        np.random.default_rng(0)
        .integers(0, (image.RasterXSize - 30, image.RasterYSize - 30), (count, 2))
        .tolist()
    ):
        corners = ((x, y), (x + 30, y), (x + 30, y + 30), (x, y + 30), (x, y))
        ring = ",".join(
            "{} {}".format(*gdal.ApplyGeoTransform(image.GetGeoTransform(), *each)) for each in corners
        )
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetGeometry(ogr.CreateGeometryFromWkt(f"POLYGON (({ring}))"))
        layer.CreateFeature(feature)
    layer.CommitTransaction()
    return path


def zones(scene: Path) -> None:
    levels, layer = scene.with_name("levels.npy"), squares(scene, 100_000)
    np.save(levels, read(scene) // 8)
    peer = 10 * float(peer_script("mahotas_peer.py", levels, 30, 10_000))
    table("100,000 zones of 900 pixels", "Seconds", "Peak MB", f"Times mahotas, which takes {peer:.1f} s")
    thirteen = [f"glcm.{name}" for name in HARALICK.split()]
    for job, out, names in (
        ("Its 13 statistics", "t.gpkg", thirteen),
        ("To CSV", "t.csv", thirteen),
        ("`glrl`", "t.gpkg", ["glrl"]),
    ):
        words: list[Word] = ["-in", scene, "-vec", layer, "-features", *names, "-out", scene.with_name(out)]
        cost = min((nephos("ZonalTexture", *words) for _ in range(2)), key=lambda each: each.seconds)
        row(job, f"{cost.seconds:.2f}", round(cost.megabytes), f"{peer / cost.seconds:.1f}")
    run("gdal_translate", "-outsize", 32_000, 32_000, scene, large := scene.with_name("large.vrt"))
    cost = nephos("ZonalTexture", "-in", large, "-features", "all", "glrl", "-out", scene.with_name("t.csv"))
    row("One zone of a billion pixels, all 53", f"{cost.seconds:.1f}", round(cost.megabytes), "")


def runs(scene: Path) -> None:
    crop, out = scene.with_name("crop.tif"), scene.with_name("runs.tif")
    run("gdal_translate", "-srcwin", 2000, 2000, 400, 400, scene, crop)
    peer = haralick(crop, out, 10, 32, "higher").seconds / 400**2 * 5416 * 8120
    table("`glrl` on the scene", "Seconds", f"Times OTB's one offset at 21×21, which would take {peer:.0f} s")
    for radius, offset in ((2, "1,0"), (10, "1,0"), (10, "d1"), (127, "1,0")):
        words: list[Word] = ["-features", "glrl", "-radius", radius, "-offsets", offset, *BYTE_RANGE]
        seconds = features(scene, *words, runs=3).seconds
        row(f"Radius {radius}, {offset}", f"{seconds:.2f}", round(peer / seconds) if radius == 10 else "")


def mirp(scene: Path) -> None:
    levels = read(scene)[3000:3200, 2000:2200] // 8 + 1
    mask = np.hypot(*(np.mgrid[:200, :200] - 90)) % 60 < 45
    image, out = scene.with_name("zone.tif"), scene.with_name("zone.gpkg")
    gdal.GetDriverByName("GTiff").Create(str(image), 200, 200).WriteArray(levels * mask)
    nephos(
        "ZonalTexture",
        "-in",
        image,
        "-nodata",
        0,
        "-range.min",
        1,
        "-range.max",
        33,
        "-features",
        *SAME,
        "-out",
        out,
    )
    ours = (dataset := ogr.Open(str(out))).GetLayer(0).GetNextFeature().items()
    for name, array in (("levels.npy", levels), ("mask.npy", mask)):
        np.save(scene.with_name(name), array)
    theirs = json.loads(
        peer_script("mirp_peer.py", scene.with_name("levels.npy"), scene.with_name("mask.npy"))
    )
    table("Family", "Statistics", "Largest relative difference from MIRP")
    for family, prefix in (("glcm", "cm"), ("glrl", "rlm")):
        pairs = [each.split(":") for each in SAME[family].split()]
        errors = [abs(ours[f"{family}_{a}_b1_d1"] / theirs[f"{prefix}_{b}"] - 1) for a, b in pairs]
        row(family, len(errors), f"{max(errors):.1e}")
    del dataset


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        run("gdal_translate", data_folder() / "paper_scene/scene.vrt", copy := Path(folder, "scene.tif"))
        for part in (zones, runs, mirp):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part(copy)
