// An SQLite file that nothing else reads until it is whole, so that it needs no journal. For one thread at a
// time.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include <sqlite3.h>

#include "core/text.h"

namespace nephos {

class Database {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  // Errors call it `name`.
  Database(const std::string& path, std::string name) : name_(std::move(name)) {
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    check(status);
    run("PRAGMA journal_mode = OFF"), run("PRAGMA synchronous = OFF");
  }

  Statement prepare(const std::string& sql) const {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr));
    return {prepared, sqlite3_finalize};
  }
  // Returns the first value of the result, if it has one.
  int64_t run(const Statement& statement) const {
    const int64_t value =
        sqlite3_step(statement.get()) == SQLITE_ROW ? sqlite3_column_int64(statement.get(), 0) : 0;
    check(sqlite3_reset(statement.get()));
    return value;
  }
  int64_t run(const std::string& sql) const { return run(prepare(sql)); }

  void check(int status) const {
    if (status != SQLITE_OK) fail("Cannot write ", name_, ": ", sqlite3_errmsg(handle_.get()));
  }

 private:
  std::string name_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

}  // namespace nephos
