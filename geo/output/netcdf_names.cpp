#include "geo/output/netcdf_names.h"

#include <netcdf.h>

#include "core/text.h"

namespace nephos {

bool name_netcdf_bands(const std::string& path, const std::vector<std::string>& names) {
  int file = 0;
  if (nc_open(path.c_str(), NC_WRITE, &file) != NC_NOERR) return false;
  bool done = nc_redef(file) == NC_NOERR;
  for (size_t band = 1; done && band <= names.size(); ++band) {
    const std::string& name = names[band - 1];
    int variable = 0;
    done = nc_inq_varid(file, text("Band", band).c_str(), &variable) == NC_NOERR;
    if (!done || name.empty()) continue;
    // A name that is taken gets the band's number, and one that netCDF refuses stays as it was.
    if (nc_rename_var(file, variable, identifier(name).c_str()) == NC_ENAMEINUSE)
      nc_rename_var(file, variable, text(identifier(name), "_", band).c_str());
    done = nc_put_att_text(file, variable, "long_name", name.size(), name.c_str()) == NC_NOERR;
  }
  return nc_close(file) == NC_NOERR && done;
}

}  // namespace nephos
