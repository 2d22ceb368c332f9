// What the viewer draws.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ubisom-server/start.hpp"

namespace app {

struct view_request {
  std::int64_t span = 0;         ///< The steps that the curves should cover.
  std::int64_t first_plane = 0;  ///< The first feature whose component plane is wanted.
};

/// A copy of one moment, so that the slow work of printing it keeps no observation waiting.
class map_view {
 public:
  map_view(const served_state& state, std::uint64_t run, const view_request& wanted);

  std::string as_json() const;

 private:
  std::uint64_t run_;
  std::int64_t steps_, reorder_count_;
  bool ordering_;
  std::optional<readings> latest_;
  sampled_curves curves_;
  std::vector<std::int64_t> reorders_;
  std::vector<std::int32_t> winners_;
  std::vector<float> u_matrix_, units_;
  scaling scale_;
  std::size_t first_plane_;
};

}  // namespace app
