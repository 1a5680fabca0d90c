"""Turns a parameter's description into QGIS's definition of it, which decides its widget."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingParameterBand,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterFolderDestination,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)

from .dialogs import VIRTUAL_FILES, Parameter

Flag = QgsProcessingParameterDefinition.Flag
Source = QgsProcessing.SourceType


class _Lenient:
    """Scripts may give what the application takes, which is more than the widget offers: a list for a layer,
    a choice by its name. The value is checked when the command is built, or by the application."""

    def checkValueIsAcceptable(self, input: Any, context: QgsProcessingContext | None = None) -> bool:
        return True


class _Raster(_Lenient, QgsProcessingParameterRasterLayer): ...


class _Layers(_Lenient, QgsProcessingParameterMultipleLayers): ...


class _Vector(_Lenient, QgsProcessingParameterFeatureSource): ...


class _Field(_Lenient, QgsProcessingParameterField): ...


class _Bands(_Lenient, QgsProcessingParameterBand): ...


class _Enum(_Lenient, QgsProcessingParameterEnum): ...


class _RasterOutput(_Lenient, QgsProcessingParameterRasterDestination): ...


class _VirtualOutput(_RasterOutput):
    def defaultFileExtension(self) -> str:
        return "vrt"

    def supportedOutputRasterLayerExtensions(self) -> list[str]:
        return ["vrt"]


def define(parameter: Parameter) -> QgsProcessingParameterDefinition:
    definition = _of_kind(parameter)
    definition.setHelp(parameter.help)
    # New parameters go under Advanced: being optional, they leave users' saved models valid.
    for flag, wanted in (
        (Flag.FlagOptional, parameter.advanced or (parameter.optional and parameter.default is None)),
        (Flag.FlagAdvanced, parameter.advanced and not definition.isDestination()),
        (Flag.FlagHidden, parameter.hidden),
    ):
        if wanted:
            definition.setFlags(definition.flags() | flag)
    return definition


def _of_kind(parameter: Parameter) -> QgsProcessingParameterDefinition:
    kind, default, files, options = parameter.kind, parameter.default, parameter.files, parameter.choices
    named = parameter.key, parameter.label
    made = not parameter.advanced
    if kind in ("raster", "first raster"):
        return _Raster(*named)
    if kind == "vector":
        return _Vector(*named, [Source.TypeVectorAnyGeometry])
    if kind == "rasters":
        return _Layers(*named, Source.TypeRaster)
    if kind == "layers":
        return QgsProcessingParameterMultipleLayers(*named, Source.TypeMapLayer)
    if kind == "field":
        return _Field(*named, default, parameter.parent)
    if kind == "bands":
        return _Bands(*named, None, parameter.parent, allowMultiple=True)
    if kind == "features":
        # With usesStaticStrings, QGIS 3.22 shows a checklist of blanks.
        return _Enum(*named, list(options), allowMultiple=True)
    if kind == "choice":
        return _Enum(*named, list(options.values()), defaultValue=default and list(options).index(default))
    if kind in ("integer", "number"):
        return _number(parameter)
    if kind == "flag":
        return QgsProcessingParameterBoolean(*named, default == "true")
    if kind in ("text", "words", "names"):
        return QgsProcessingParameterString(*named, default)
    if kind == "crs":
        return QgsProcessingParameterCrs(*named, default)
    if kind == "extent":
        return QgsProcessingParameterExtent(*named)
    if kind == "file":
        return QgsProcessingParameterFile(*named, fileFilter=files)
    if kind == "folder":
        return QgsProcessingParameterFile(*named, QgsProcessingParameterFile.Behavior.Folder)
    if kind == "raster output":
        return (_VirtualOutput if files == VIRTUAL_FILES else _RasterOutput)(*named, createByDefault=made)
    if kind == "polygons output":
        return QgsProcessingParameterVectorDestination(*named, Source.TypeVectorPolygon, createByDefault=made)
    if kind == "points output":
        return QgsProcessingParameterVectorDestination(*named, Source.TypeVectorPoint)
    if kind == "table output":
        return QgsProcessingParameterVectorDestination(*named, Source.TypeVector, createByDefault=made)
    if kind == "file output":
        return QgsProcessingParameterFileDestination(*named, files, createByDefault=made)
    assert kind == "folder output", kind
    return QgsProcessingParameterFolderDestination(*named, createByDefault=made)


def _number(parameter: Parameter) -> QgsProcessingParameterNumber:
    whole = parameter.kind == "integer"
    types = QgsProcessingParameterNumber.Type
    default = parameter.default and (int if whole else float)(parameter.default)
    number = QgsProcessingParameterNumber(
        parameter.key, parameter.label, types.Integer if whole else types.Double, default
    )
    # A spin box counts up from "Not set" at its minimum.
    if parameter.limits:
        number.setMinimum(parameter.limits[0])
        number.setMaximum(parameter.limits[1])
    elif whole:
        number.setMinimum(0)
    return number
