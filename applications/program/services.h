// What the job service and the QGIS plugin ask of the `nephos` program, so that neither repeats its rules.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace nephos {

// Reads requests from the standard input until it ends. Each word of one is ended by NUL, and the request by
// one more. What `answer` prints, or the cause of its failure, is followed by NUL too.
void serve(const std::function<void(const std::vector<std::string>&)>& answer);

// Calls replace_files() for each request on the standard input: two folders, the names and an empty word.
// Each word ends with a zero byte, as does the reply, which is empty or says why nothing was moved.
void serve_publishing();

// Prints a legend as TrainPNN reads it: in JSON, a class, a name and a colour for each row.
void print_legend(const std::string& path);

}  // namespace nephos
