#pragma once

namespace nephos {

// Runs one application after another, and keeps their scene decoded and surveyed between them. The mapping
// panel of QGIS trains and classifies through this after every stroke.
//
// A request to serve() is an application's name and its words, and the answer is its log. A request is
// cancelled by the next; an empty one does nothing else.
void serve_session();

}  // namespace nephos
