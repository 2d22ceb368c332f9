#include "common/table/record.hpp"

#include "common/table/limits.hpp"

namespace app {

std::vector<record> read_sample(const record_stream& next, const line_reader& lines) {
  std::vector<record> sample;
  std::size_t bytes = 0;
  for (record row; sample.size() < sample_rows && bytes < sample_bytes && next(row);) {
    for (const std::string& cell : row.cells) bytes += cell.size() + 1;
    sample.push_back(row);
    if (sample.size() >= least_live_sample_rows && lines.stalls()) break;
  }
  return sample;
}

}  // namespace app
