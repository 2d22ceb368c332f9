// From a table's rows to a matrix on the device.
#pragma once

#include "common/scaling.hpp"
#include "sinew/sinew.hpp"

namespace app {

/// Scales `rows` and sends them to the device.
inline sinew::matrix<float> to_device(const row_batch& rows, const table_schema& schema,
                                      const scaling& scale) {
  return sinew::matrix<float>(rows.rows(), std::ssize(schema.features), scale.apply(rows, schema));
}

}  // namespace app
