// What the tests that run under mpirun share.
#pragma once

#include <array>

#include "sinew/mpi.hpp"
#include "support/catch.hpp"

namespace sinew::test {

inline communicator world() {
  static const mpi::session job;
  return job.world();
}

/// Uneven blocks. Among three ranks the middle one has no rows, and among five the first too.
inline row_range uneven_share(std::int64_t rows) {
  const int rank = world().rank(), size = world().size();
  const auto start = [&](int of) -> std::int64_t {
    constexpr std::array<std::int64_t, 5> hundredths{0, 0, 30, 30, 62};
    if (of == 0 || of == size) return of == 0 ? 0 : rows;
    return rows * (size == 5 ? hundredths.at(static_cast<std::size_t>(of)) : 30) / 100;
  };
  return {start(rank), start(rank + 1)};
}

/// This rank's `uneven_share` of a host table.
template <class T>
matrix<T> own_rows(const std::vector<T>& all, std::int64_t cols) {
  const row_range own = uneven_share(std::ssize(all) / cols);
  return matrix<T>(own.size(), cols,
                   std::vector(all.begin() + own.begin * cols, all.begin() + own.end * cols));
}

}  // namespace sinew::test
