"""Writes MOD02QKM and MOD03 files to NASA's specification, of a made-up Earth seen from MODIS's orbit.

As a script, it writes both: granules.py FOLDER SCANS. A whole granule has 203.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyhdf.V  # noqa: F401  HDF.vgstart() needs it
from pyhdf.HDF import HC, HDF
from pyhdf.SD import SD, SDC

RADIUS, HEIGHT = 6371.0, 705.0
SCALES, OFFSETS = np.float32([5.2e-5, 3.1e-5]), np.float32([316.9722, 120.5])
SWATH = "MODIS_SWATH_Type_L1B"
KINDS = {"uint8": SDC.UINT8, "int16": SDC.INT16, "uint16": SDC.UINT16, "float32": SDC.FLOAT32}


def direction(lon, lat):
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat) + 0 * lon], axis=-1)


def degrees(place):
    x, y, z = np.moveaxis(place, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def earth(place):
    """The reflectance in two bands: waves that change by at most 0.1 a kilometre, whichever way one goes."""
    waves = np.sin(place * (RADIUS / 1.8) + 1), np.cos(place * (RADIUS / 1.8))
    return np.stack([0.45 + 0.1 * wave.sum(axis=-1) for wave in waves])


def sun_zenith(place, sun):
    return np.degrees(np.arccos(place @ direction(*sun)))


@dataclass
class Orbit:
    lon: float = 10
    lat: float = 40
    heading: float = 192  # clockwise from north
    scans: int = 4
    frames: int = 1354  # fewer cut the swath short on one side

    def seen(self, scan, detector, frame):
        """Where a detector looks, both counting in kilometre units at nadir."""
        up = direction(self.lon, self.lat)
        east = np.array([-np.sin(np.radians(self.lon)), np.cos(np.radians(self.lon)), 0])
        ahead = np.sin(np.radians(self.heading)) * east + np.cos(np.radians(self.heading)) * np.cross(
            up, east
        )
        flown = (scan - (self.scans - 1) / 2) * 10 / RADIUS
        up, ahead = np.cos(flown) * up + np.sin(flown) * ahead, np.cos(flown) * ahead - np.sin(flown) * up
        along, across = (detector[:, None, None] - 4.5) / HEIGHT, (frame[:, None] - 676.5) / HEIGHT
        ray = (
            np.cos(along) * (np.sin(across) * np.cross(ahead, up) - np.cos(across) * up)
            + np.sin(along) * ahead
        )
        orbit = 1 + HEIGHT / RADIUS
        down = -(ray @ up) * orbit
        return orbit * up + ray * (down - np.sqrt(down**2 - orbit**2 + 1))[..., None]

    def nodes(self):
        return np.vstack(
            [self.seen(scan, np.arange(10), np.arange(self.frames)) for scan in range(self.scans)]
        )

    def pixels(self, scan):
        return self.seen(scan, (np.arange(40) - 1.5) / 4, np.arange(4 * self.frames) / 4)

    def counts(self):
        scans = (
            earth(self.pixels(scan)) / SCALES[:, None, None] + OFFSETS[:, None, None]
            for scan in range(self.scans)
        )
        return np.hstack([scan.round().astype(np.uint16) for scan in scans])


def core_metadata(product):
    def item(name, value):
        return f'OBJECT = {name}\nNUM_VAL = 1\nVALUE = "{value}"\nEND_OBJECT = {name}\n'

    def group(name, *parts):
        return f"GROUP = {name}\n{''.join(parts)}END_GROUP = {name}\n"

    times = [
        item(f"RANGE{end}{part}", value)
        for end in ("BEGINNING", "ENDING")
        for part, value in (("DATE", "2020-01-01"), ("TIME", "12:00:00.000000"))
    ]
    return (
        group(
            "INVENTORYMETADATA",
            group("COLLECTIONDESCRIPTIONCLASS", item("SHORTNAME", product)),
            group("RANGEDATETIME", *times),
        )
        + "END\n"
    )


def swath_structure(arrays):
    def group(name, objects):
        lines = [f"\t\tGROUP={name}"]
        for number, items in enumerate(objects, 1):
            lines += [
                f"\t\t\tOBJECT={name}_{number}",
                *(f"\t\t\t\t{item}" for item in items),
                f"\t\t\tEND_OBJECT={name}_{number}",
            ]
        return "\n".join([*lines, f"\t\tEND_GROUP={name}\n"])

    def fields(kind, names):
        return [
            (
                f'{kind}Name="{name}"',
                f"DataType=DFNT_{values.dtype.name.upper()}",
                'DimList=("' + '","'.join(axes) + '")',
            )
            for name, (values, axes, _) in arrays.items()
            if name in names
        ]

    sizes = {
        axis: size
        for values, axes, _ in arrays.values()
        for axis, size in zip(axes, values.shape, strict=True)
    }
    maps = [
        (f'GeoDimension="{geo}"', f'DataDimension="{data}"', f"Offset={offset}", "Increment=4")
        for geo, data, offset in (("10*nscans", "40*nscans", 1), ("Max_EV_frames", "4*Max_EV_frames", 0))
    ]
    geo = {"Latitude", "Longitude"}
    parts = (
        group("Dimension", [(f'DimensionName="{axis}"', f"Size={size}") for axis, size in sizes.items()]),
        group("DimensionMap", maps),
        group("IndexDimensionMap", []),
        group("GeoField", fields("GeoField", geo)),
        group("DataField", fields("DataField", arrays.keys() - geo)),
        group("MergedFields", []),
    )
    others = "".join(f"GROUP={kind}Structure\nEND_GROUP={kind}Structure\n" for kind in ("Grid", "Point"))
    swath = f'\tGROUP=SWATH_1\n\t\tSwathName="{SWATH}"\n{"".join(parts)}\tEND_GROUP=SWATH_1\n'
    return f"GROUP=SwathStructure\n{swath}END_GROUP=SwathStructure\n{others}END\n"


def write_hdf(path, product, arrays, eos=False, compress=False):
    """`arrays` has values, axes and attributes by name."""
    file, references = SD(str(path), SDC.WRITE | SDC.CREATE | SDC.TRUNC), {}
    file.attr("CoreMetadata.0").set(SDC.CHAR8, core_metadata(product))
    for name, (values, axes, attributes) in arrays.items():
        array = file.create(name, KINDS[values.dtype.name], values.shape)
        for number, axis in enumerate(axes):
            array.dim(number).setname(f"{axis}:{SWATH}")
        for key, value in attributes.items():
            text = isinstance(value, str)
            array.attr(key).set(
                SDC.CHAR8 if text else KINDS[value.dtype.name], value if text else value.tolist()
            )
        if compress:
            array.setcompress(SDC.COMP_DEFLATE, 1)
        array[:] = values
        references[name] = array.ref()
        array.endaccess()
    if eos:
        file.attr("HDFEOSVersion").set(SDC.CHAR8, "HDFEOS_V2.19")
        file.attr("StructMetadata.0").set(SDC.CHAR8, swath_structure(arrays))
    file.end()
    if eos:
        group_as_swath(path, references)
    return path


def group_as_swath(path, references):
    file = HDF(str(path), HC.WRITE)
    groups = file.vgstart()
    swath = groups.create(SWATH)
    swath._class = "SWATH"
    geo = ["Latitude", "Longitude"]
    for title, names in {
        "Geolocation Fields": geo,
        "Data Fields": references.keys() - geo,
        "Swath Attributes": [],
    }.items():
        group = groups.create(title)
        group._class = "SWATH Vgroup"
        swath.insert(group)
        for name in names:
            group.add(HC.DFTAG_NDG, references[name])
        group.detach()
    swath.detach()
    groups.end()
    file.close()


def geolocation(orbit, lost_scans=()):
    places = np.float32(degrees(orbit.nodes()))
    for scan in lost_scans:
        places[:, 10 * scan : 10 * scan + 10] = -999.9
    fill = {"_FillValue": np.float32(-999.9)}
    return {
        name: (values, ("10*nscans", "Max_EV_frames"), fill)
        for name, values in zip(("Longitude", "Latitude"), places, strict=True)
    }


def granule_arrays(orbit, counts=None, uncertainty=None, lost_scans=()):
    counts = orbit.counts() if counts is None else counts
    uncertainty = np.where(counts > 32767, 15, 3).astype(np.uint8) if uncertainty is None else uncertainty
    axes = ("Band_250M", "40*nscans", "4*Max_EV_frames")
    attributes = {
        "band_names": "1,2",
        "valid_range": np.uint16([0, 32767]),
        "_FillValue": np.uint16(65535),
        "reflectance_scales": SCALES,
        "reflectance_offsets": OFFSETS,
    }
    return {
        **geolocation(orbit, lost_scans),
        "EV_250_RefSB": (counts, axes, attributes),
        "EV_250_RefSB_Uncert_Indexes": (uncertainty, axes, {}),
    }


def write_granule(path, orbit, *, eos=True, compress=False, **contents):
    return write_hdf(path, "MOD02QKM", granule_arrays(orbit, **contents), eos, compress)


COARSE_ARRAYS = {
    500: {"EV_250_Aggr500_RefSB": "1,2", "EV_500_RefSB": "3,4,5,6,7"},
    1000: {
        "EV_250_Aggr1km_RefSB": "1,2",
        "EV_500_Aggr1km_RefSB": "3,4,5,6,7",
        "EV_1KM_RefSB": "8,9,10,11,12,13lo,13hi,14lo,14hi,15,16,17,18,19,26",
        "EV_1KM_Emissive": "20,21,22,23,24,25,27,28,29,30,31,32,33,34,35,36",
    },
}


def write_coarse_granule(path, orbit, metres):
    """A MOD02HKM or MOD021KM file, and the physical values of each band by its name."""
    side = 1000 // metres
    detectors, frames = (np.arange(10 * side) - (side - 1) / 2) / side, np.arange(side * orbit.frames) / side
    ground = earth(np.vstack([orbit.seen(scan, detectors, frames) for scan in range(orbit.scans)]))[0]
    every = np.s_[2::5, 2::5] if metres == 1000 else np.s_[:]
    arrays = {name: (values[every].copy(), *rest) for name, (values, *rest) in geolocation(orbit).items()}
    expected = {}
    for name, listed in COARSE_ARRAYS[metres].items():
        bands, quantity = listed.split(","), "radiance" if "Emissive" in name else "reflectance"
        scales = np.float32(4e-5 + 1e-6 * (len(expected) + np.arange(len(bands))))
        offsets = np.float32(100 + 10 * np.arange(len(bands)))
        counts = (ground / scales[0] + offsets[:, None, None]).round().astype(np.uint16)
        expected |= zip(bands, (counts - offsets[:, None, None]) * scales[:, None, None], strict=True)
        attributes = {"band_names": listed, f"{quantity}_scales": scales, f"{quantity}_offsets": offsets}
        arrays[name] = (counts, (f"Band_{name}", "rows", "columns"), attributes)
    return write_hdf(path, "MOD02HKM" if metres == 500 else "MOD021KM", arrays), expected


def write_geo(path, orbit, sun=(0, 0)):
    zenith = (100 * sun_zenith(orbit.nodes(), sun)).round().astype(np.int16)
    attributes = {"scale_factor": np.float32(0.01), "_FillValue": np.int16(-32767)}
    return write_hdf(
        path,
        "MOD03",
        {**geolocation(orbit), "SolarZenith": (zenith, ("10*nscans", "Max_EV_frames"), attributes)},
    )


def archive_name(product):
    return f"{product}.A2020001.1200.061.2020001190000.hdf"


if __name__ == "__main__":
    write_granule(Path(sys.argv[1]) / archive_name("MOD02QKM"), Orbit(scans=int(sys.argv[2])))
    write_geo(Path(sys.argv[1]) / archive_name("MOD03"), Orbit(scans=int(sys.argv[2])))
