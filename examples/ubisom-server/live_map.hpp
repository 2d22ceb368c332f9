// The map, and what each request does to it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "ubisom-server/intake.hpp"
#include "ubisom-server/metrics.hpp"
#include "ubisom-server/start.hpp"
#include "ubisom-server/state_folder.hpp"
#include "ubisom-server/view.hpp"

namespace app {

/// For one thread at a time. Only `form` and `acknowledgement` are for any.
class live_map {
 public:
  /// Builds the kernels, so that no client waits for a compiler. Throws `input_error`.
  live_map(const map_settings& given, server_metrics& metrics, summary& results);

  const intake& form() const { return form_; }

  /// Takes a step for each of the scaled `rows`.
  void train(std::vector<float> rows);

  std::int64_t steps() const { return state_.past.steps(); }

  /// The reply to observations that will bring the map to `steps`.
  wire::Reply acknowledgement(std::int64_t steps) const;

  /// Carries out any request but Train, or refuses it.
  wire::Reply answer(const wire::Request& request);

  map_view view(const view_request& wanted) const { return {state_, run_, wanted}; }

  /// Writes a checkpoint if there is a folder, and a step that it lacks. Throws a `refusal`.
  void save_changes();

 private:
  void rehearse() const;
  void begin_run();
  void publish();
  void save(const served_state& state, bool back_up_present = false);

  void init(const wire::Init& request);
  void set_map(const wire::SetMap& request);
  void describe(wire::HelloAck& reply) const;
  void describe(wire::Map& reply) const;
  void list_winners(std::size_t count, wire::LastBmus& reply) const;
  std::int64_t last_winner() const;
  std::int64_t nearest_unit(std::span<const float> observation) const;
  void locate(std::int64_t unit, auto& reply) const;
  sinew::matrix<float> on_device(const std::vector<float>& rows) const;

  server_metrics& metrics_;
  std::optional<state_folder> folder_;
  served_state state_;
  const intake form_;
  std::atomic<std::int64_t> saved_steps_ = 0;
  std::uint64_t run_ = 0;
  std::int64_t first_step_ = 0;
};

}  // namespace app
