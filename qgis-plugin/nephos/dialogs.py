"""The applications' own descriptions, from applications.json, and what a dialog changes in them.

An application or a parameter that is not named here still appears, with the widget of its kind.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .roles import Role

GRANULE_FILES = "Granules (*.hdf *.nc);;All files (*)"
HTML_FILES = "HTML files (*.html)"
MODEL_FILES = "Nephos models (*.json)"
TABLE_FILES = "Tables (*.csv *.xlsx *.ods);;All files (*)"
VIRTUAL_FILES = "Virtual rasters (*.vrt)"


@dataclass(frozen=True)
class Parameter:
    key: str
    kind: str
    label: str
    help: str
    optional: bool = True
    default: str | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    extension: str = ""
    advanced: bool = False  # for an output: not made unless asked for
    hidden: bool = False  # for scripts only
    parent: str = ""  # the layer whose bands or fields are offered
    role: Role | None = None  # of the layer that is chosen at first
    files: str = "All files (*)"
    limits: tuple[float, float] | None = None
    own: bool = False  # the plugin's, and no application's


@dataclass(frozen=True)
class Dialog:
    title: str
    help: str
    parameters: list[Parameter]
    section: str = ""

    def __getitem__(self, key: str) -> Parameter:
        return {each.key: each for each in self.parameters}[key]


def relabel(text: str, parameters: Iterable[Parameter]) -> str:
    """Puts the dialog's labels in the place of options such as -field."""
    labels = {each.key: f"“{each.label.split(' (')[0]}”" for each in parameters if not each.hidden}
    return re.sub(r"(?<![^\s(])-([a-z]+(?:\.[a-z]+)*)\b", lambda found: labels.get(found[1], found[0]), text)


EXTENT = Parameter(
    "extent",
    "extent",
    "Only this extent, for a quick preview",
    "The pixels in it get the values that they would get in a run on the whole image.",
    own=True,
)
# Each follows the parameter under whose key it stands.
COMPANIONS = {
    "crs": Parameter(
        "crs.auto",
        "flag",
        "Without a CRS, choose an equal-area map",
        "It is centred on the granule. Unticked, the swath keeps its rows and columns.",
        default="false",
        own=True,
    ),
    "features": Parameter(
        "features.more",
        "words",
        "Further features, by name",
        "With a band, radius or offset of their own, as in glcm.entropy:b2:r31:1,0. Separated by spaces.",
        advanced=True,
        own=True,
    ),
    "il": Parameter(
        "il.more",
        "rasters",
        "Further images",
        "With the same bands and resolution. A model for an archive should learn from several scenes.",
        advanced=True,
        own=True,
    ),
    "labels": Parameter(
        "labels.each",
        "layers",
        "Labels for each image, or class rasters",
        "In place of the layer above: one for all images, or one for each in the images' order. In a class "
        "raster, 0 and no-data are unlabelled.",
        advanced=True,
        own=True,
    ),
}
FROM_SETTINGS = {"optional": True, "default": None, "help": "By default, that of the Nephos settings."}
EVERYWHERE: dict[str, dict[str, Any]] = {
    "above": {"label": "Or where an image is above"},
    "bands": {"kind": "bands", "parent": "in"},
    "below": {"label": "Where an image is below"},
    "classes": {"kind": "names", "help": "Codes or names, separated by commas. Default: all."},
    "device": FROM_SETTINGS,
    "figures": {"files": "JSON files (*.json)"},
    "features": {"kind": "features"},
    "hulls": {"kind": "polygons output"},
    "layer": {"hidden": True},
    "legend": {"files": TABLE_FILES},
    "model": {"files": MODEL_FILES},
    "previous": {"files": MODEL_FILES},
    "ram": FROM_SETTINGS,
    "range.max": {"label": "Value of the highest grey level"},
    "range.min": {"label": "Value of the lowest grey level"},
    "report": {"files": HTML_FILES},
    "seed": {"limits": (-(2**31), 2**31 - 1)},
    "sigma": {"limits": (0, 1e6)},
}
FINISHED, UNLABELLED = "From a finished map", "Without labels"
# `main` is what stands outside Advanced, in its order.
LAYOUTS: dict[str, dict[str, Any]] = {
    "SampleMap": {
        "section": FINISHED,
        "title": "Draw a sample",
        "help": "The first step to a map's accuracy: random points in each of its classes.\n"
        "A panel then hides the map and takes you from point to point, and you give each its true class with "
        "one key. It is also under Raster ▸ Nephos ▸ Label the sample.",
        "main": "in size error out",
        "changes": {
            "in": {"role": Role.MAP},
            "error": {"label": "Or the standard error wanted", "limits": (0, 0.5)},
            "out": {"kind": "points output", "help": "Your labels go into it, so save it to a file."},
        },
    },
    "AssessMap": {
        "section": FINISHED,
        "title": "Assess a map",
        "help": "Compares a map with its true classes, best at the points of “Draw a sample”.\n"
        "The report, in the Results Viewer, has its accuracy and each class's corrected area, with 95% "
        "intervals.",
        "main": "in labels field report",
        "changes": {
            "in": {"role": Role.MAP},
            "labels": {"kind": "vector", "role": Role.SAMPLE, "help": "Points or polygons, in any CRS."},
            "labels.each": {"label": "Or a reference raster", "help": "In place of the layer above."},
            "field": {"kind": "field", "parent": "labels", "optional": False},
            "table": {"files": "CSV files (*.csv)"},
            "legend": {"help": "A table with the columns class, name and colour. Default: the map's style."},
        },
    },
    "ClassAreas": {
        "section": FINISHED,
        "title": "Class areas",
        "main": "il vec field cell out plot",
        "changes": {
            "il": {"kind": "rasters"},
            "vec": {"kind": "vector"},
            "field": {"kind": "field", "parent": "vec"},
            "cell": {"label": "Or a cell size", "limits": (0, 1e9)},
            "out": {"kind": "table output", "help": "In a GeoPackage, cells have their squares."},
            "frequency": {"kind": "raster output"},
            "plot": {"files": HTML_FILES},
        },
    },
    "OutlineRegions": {
        "section": FINISHED,
        "title": "Outline regions",
        "main": "in minsize simplify below above out",
        "changes": {
            "in": {"role": Role.MAP},
            "minsize": {"label": "Smallest region in pixels"},
            "simplify": {"label": "Simplify by pixels", "limits": (0, 100)},
            "concave": {"limits": (0, 1)},
            "out": {"kind": "polygons output"},
            "map": {"kind": "raster output"},
        },
    },
    "ClusterTexture": {
        "section": UNLABELLED,
        "title": "Find clusters",
        "help": "Finds kinds of texture and colour, and writes a model for “Classify with a model”.\n"
        "The report shows typical patches of each. To name them on the map, use “Suggest classes” in "
        "Raster ▸ Nephos ▸ Paint a map.",
        "main": "il classes radius out report",
        "changes": {
            "il": {"kind": "first raster", "role": Role.IMAGE, "label": "Input image", "help": ""},
            "classes": {"kind": "integer", "help": "From 2 to 100. By default it chooses, up to 16."},
            "bands": {"parent": "il"},
            "out": {"files": MODEL_FILES},
        },
    },
    "TrackRegions": {
        "section": UNLABELLED,
        "title": "Track regions",
        "help": "Follows regions, such as storms, through class maps, or images with a threshold.\n"
        "Both layers then play in View ▸ Panels ▸ Temporal Controller.",
        "main": "il below above minsize out",
        "changes": {
            "il": {"kind": "rasters"},
            "minsize": {"label": "Smallest region in pixels"},
            "out": {"kind": "polygons output"},
        },
    },
    "TrainPNN": {
        "title": "Train a model",
        "help": "Learns the texture of labelled areas, and writes a model for “Classify with a model”.\n"
        "Label each class in at least three places, well apart. It looks at every band and at several scales "
        "by itself; features under Advanced take the place of that.\n"
        "The report estimates the accuracy on areas that were held out.",
        "main": "il labels field out report",
        "changes": {
            "il": {
                "kind": "first raster",
                "role": Role.IMAGE,
                "label": "Input image",
                "help": "The scene that the labels lie on.",
            },
            "labels": {
                "kind": "vector",
                "role": Role.LABELS,
                "help": "Polygons, lines or points, in any CRS.",
            },
            "field": {"kind": "field", "parent": "labels", "optional": False},
            "bands": {"parent": "il", "help": "Default: all, or with features the first."},
            "features": {"label": "Features (none: several scales, which maps best)"},
            "legend": {
                "help": "A table with the columns class, name and colour. Default: the categories of the "
                "labels' style, or else the cloud legend."
            },
            "out": {"files": MODEL_FILES, "help": "Save it to a file to use it after QGIS has closed."},
            "device": {"hidden": True},
        },
    },
    "ClassifyPNN": {
        "title": "Classify with a model",
        "help": "Maps the classes of an image with a model from “Train a model”.\n"
        "The image must have the bands, resolution and scale of values that the model was trained on.\n"
        "For many scenes, use Run as Batch Process or “Submit a folder of scenes”.",
        "main": "in model majority extent out confidence",
        "changes": {
            "in": {"optional": False, "role": Role.IMAGE},
            "out": {"optional": False},
            "model": {
                "help": "A file from “Train a model” or “Map classes from labels”. The latest is offered."
            },
            "il": {"hidden": True},
            "outdir": {"hidden": True},
            "smooth": {"label": "Smoothing: radius in pixels", "limits": (0, 100)},
            "majority": {
                "label": "Remove specks: radius in pixels",
                "help": "Each pixel takes the commonest class within this radius. 0 leaves the map as it is.",
            },
            "unknown.confidence": {"label": "Unknown below this confidence", "limits": (0, 1)},
            "unknown.novel": {"label": "Unknown where unlike anything labelled"},
            "hulls": {"help": "The convex hull of each region of the class map."},
        },
    },
    "ConvexHulls": {
        "title": "Convex hulls",
        "help": "Outlines the regions of a class raster, or else the features of a vector layer.\n"
        "Each hull carries its class or group, a count, and areas and lengths in metres. Hulls that are a "
        "line or a point load as layers of their own.",
        "main": "in minsize below above vec field by out",
        "changes": {
            "vec": {"kind": "vector", "label": "Or a vector layer", "help": "Points, lines or polygons."},
            "field": {
                "kind": "field",
                "parent": "vec",
                "label": "Group by field",
                "help": "Features with one value share a hull. With a hull for each feature, it is copied.",
            },
            "minsize": {"label": "Smallest region in pixels"},
            "out": {"kind": "polygons output"},
            "by": {
                "help": "Automatic is each region of a raster; for a layer, each value of the field, or all.",
                "choices": {
                    "auto": "Automatic",
                    "region": "Connected region of a raster",
                    "class": "Class of a raster, or value of the field",
                    "feature": "Feature of a layer",
                    "all": "All together",
                },
            },
        },
    },
    "ImportMODIS": {
        "title": "Import a MODIS granule",
        "help": "Turns a MODIS level 1B granule at 250 m into the reflectance of bands 1 and 2.\n"
        "On a map, the overlap of its scans (the bow-tie) is removed. Saturated cloud is kept.",
        "main": "in geo crs crs.auto resolution out",
        "changes": {
            "in": {"files": GRANULE_FILES},
            "geo": {"files": GRANULE_FILES},
            "crs": {"kind": "crs", "help": "Such as EPSG:3413 for the Arctic."},
            "resolution": {"limits": (0, 1e6), "help": "Of the map. Default: 250."},
            "interpolator": {"help": "How a pixel of the map gets its value."},
        },
    },
    "StackBands": {
        "title": "Stack bands",
        "help": "Makes one scene of several rasters, such as bands, a DEM and NDVI, on any grids.\n"
        "The result is a small file that refers to them, so they must stay where they are.",
        "main": "il out",
        "changes": {
            "il": {"kind": "rasters"},
            "out": {"kind": "raster output", "files": VIRTUAL_FILES},
        },
    },
    "ZonalTexture": {
        "title": "Texture of zones",
        "help": "Computes texture statistics for each polygon, or for a buffer around each point or line.\n"
        "The result is a copy of the layer with a field for each. Without zones, the whole image is one.",
        "main": "in vec buffer features bands out",
        "changes": {
            "in": {"role": Role.IMAGE},
            "vec": {"kind": "vector", "help": "Polygons, points or lines, in any CRS."},
            "buffer": {"label": "Buffer in metres"},
            "radius": {"hidden": True},
            "out": {"kind": "table output"},
        },
    },
    "TextureFeatures": {
        "title": "Texture features",
        "help": "Computes texture statistics in a window around every pixel: a named band for each.\n"
        "Training and classifying do not need this step.\n"
        "With no feature ticked, they are the co-occurrence matrix's (glcm) energy, entropy, correlation, "
        "homogeneity, contrast, shade, prominence and variance.",
        "main": "in features bands radius extent out",
        "changes": {
            "in": {"role": Role.IMAGE},
            "out": {"label": "Texture"},
            "bands": {"help": "Default: the first."},
            "radius": {"help": "One or more. Radius 10, the default, is a window of 21×21 pixels."},
        },
    },
}


def _parameter(description: dict[str, Any], changes: Mapping[str, dict[str, Any]]) -> Parameter:
    parameter = Parameter(**description)
    if parameter.key == "features":
        names = parameter.help.split("The statistics are:")[1].strip(" .").split()
        of_zones = "glcm.mcc" in parameter.help
        choices = {name: name for name in (("glcm.mcc" if of_zones else "pixel"), *names)}
        families = (
            "stats are first-order, glcm from the co-occurrence matrix, gldv from differences, sadh from "
            "sums and differences, and glrl from run lengths."
            + " pixel is the pixel's own value."
            * (not of_zones)
        )
        parameter = replace(parameter, choices=choices, help=families)
    return replace(parameter, **{**EVERYWHERE.get(parameter.key, {}), **changes.get(parameter.key, {})})


def _dialog(name: str, description: dict[str, Any]) -> Dialog:
    layout = LAYOUTS.get(name, {})
    given = [_parameter(each, layout.get("changes", {})) for each in description["parameters"]]
    main = layout.get("main", "").split() or [each.key for each in given if not each.optional]
    by_key = {each.key: each for each in (*given, EXTENT, *COMPANIONS.values())}
    parameters = [by_key[key] for key in main]
    for each in given:
        if each.key not in main:
            parameters.append(replace(each, advanced=True))
        if (
            each.key in COMPANIONS
            and each.kind != "rasters"
            and not each.hidden
            and COMPANIONS[each.key].key not in main
        ):
            companion = COMPANIONS[each.key]
            parameters.append(replace(companion, **layout.get("changes", {}).get(companion.key, {})))
    return Dialog(
        layout.get("title", name),
        layout.get("help") or relabel(f"{description['brief']}\n{description['details']}", parameters),
        [replace(each, help=relabel(each.help, parameters)) for each in parameters],
        layout.get("section", "Single steps"),
    )


DESCRIPTIONS = json.loads(Path(__file__).with_name("applications.json").read_text(encoding="utf-8"))
APPLICATIONS = {
    name: _dialog(name, DESCRIPTIONS[name]) for name in {**LAYOUTS, **DESCRIPTIONS} if name in DESCRIPTIONS
}
TRAIN, CLASSIFY, HULLS = (APPLICATIONS[name] for name in ("TrainPNN", "ClassifyPNN", "ConvexHulls"))
