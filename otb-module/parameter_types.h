// The kinds of parameters, as OTB names them.
#pragma once

#include <otbWrapperTypes.h>

#include "applications/application.h"

namespace nephos {

namespace wrapper = otb::Wrapper;

// The first entry of a kind is the type that Nephos declares for it.
constexpr std::pair<Kind, wrapper::ParameterType> kParameterTypes[] = {
    {Kind::kRaster, wrapper::ParameterType_InputImage},
    {Kind::kRasters, wrapper::ParameterType_InputImageList},
    {Kind::kRasterOutput, wrapper::ParameterType_OutputImage},
    {Kind::kFile, wrapper::ParameterType_InputFilename},
    {Kind::kLayers, wrapper::ParameterType_InputFilenameList},
    {Kind::kFileOutput, wrapper::ParameterType_OutputFilename},
    {Kind::kFileOutput, wrapper::ParameterType_OutputVectorData},
    {Kind::kFolderOutput, wrapper::ParameterType_Directory},
    {Kind::kText, wrapper::ParameterType_String},
    {Kind::kWords, wrapper::ParameterType_StringList},
    {Kind::kInteger, wrapper::ParameterType_Int},
    {Kind::kInteger, wrapper::ParameterType_RAM},
    {Kind::kNumber, wrapper::ParameterType_Double},
    {Kind::kFlag, wrapper::ParameterType_Bool},
    {Kind::kChoice, wrapper::ParameterType_Choice},
    {Kind::kGroup, wrapper::ParameterType_Group}};

}  // namespace nephos
