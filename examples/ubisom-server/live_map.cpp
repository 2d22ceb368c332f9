#include "ubisom-server/live_map.hpp"

#include <fmt/core.h>

#include <bit>
#include <limits>
#include <random>

#include "common/text.hpp"
#include "ubisom-server/limits.hpp"

namespace app {
namespace {

// A batch is padded to a power of two from here up, so that there are few lengths to plan for, and
// none so short that it would get a kernel of its own.
constexpr std::size_t shortest_batch = 32;

template <class T>
std::span<const T> values_of(const google::protobuf::RepeatedField<T>& field) {
  return {field.data(), static_cast<std::size_t>(field.size())};
}

}  // namespace

live_map::live_map(const map_settings& given, server_metrics& metrics, summary& results)
    : metrics_(metrics),
      folder_(given.state.empty() ? std::nullopt : std::make_optional<state_folder>(given.state)),
      state_(starting_state(given, folder_ ? folder_->checkpoint() : "", results)),
      form_{state_.model.scale, state_.model.feature_names.size(),
            static_cast<std::size_t>(state_.model.som.map().rows())} {
  if (folder_) saved_steps_ = state_.past.steps();
  if (folder_ && !exists(folder_->checkpoint())) save(state_);
  rehearse();
  begin_run();

  const sinew::ubisom_options& options = state_.model.som.options();
  results.set("rows", options.rows);
  results.set("cols", options.cols);
  results.set("features", state_.model.som.features());
  results.set("feature_names", state_.model.feature_names);
  results.say("Map", fmt::format("{} x {} units of {}", options.rows, options.cols,
                                 counted(state_.model.som.features(), "feature")));
  results.add("scale", "Scaling", form_.scale.name());
  results.add("steps", "Steps so far", state_.past.steps());
  if (folder_) results.add("checkpoint", "Checkpoint", folder_->checkpoint().string());
  if (!folder_) results.warn("without --state the map is not saved, and ends with the server.");
}

void live_map::rehearse() const {
  sinew::ubisom spare(state_.model.som.features(), state_.model.som.options());
  spare.train(sinew::matrix<float>(shortest_batch, form_.features), 1);
  static_cast<void>(project(spare.map(), sinew::matrix<float>(1, form_.features)));
  static_cast<void>(view({}));
}

void live_map::begin_run() {
  std::random_device entropy;
  run_ = std::uniform_int_distribution<std::uint64_t>()(entropy);
  metrics_.steps = first_step_ = state_.past.steps();
  publish();
}

void live_map::publish() {
  const auto [error, utility, drift, rate, radius] = state_.past.latest().value_or(readings{});
  metrics_.checkpoint_steps = saved_steps_.load();
  metrics_.ordering = state_.past.ordering() ? 1 : 0;
  metrics_.reorders = state_.past.reorder_count();
  metrics_.error = error;
  metrics_.utility = utility;
  metrics_.drift = drift;
}

sinew::matrix<float> live_map::on_device(const std::vector<float>& rows) const {
  return sinew::matrix<float>(rows.size() / form_.features, form_.features, rows);
}

void live_map::train(std::vector<float> rows) {
  const std::size_t count = rows.size() / form_.features;
  rows.resize(std::bit_ceil(std::max(count, shortest_batch)) * form_.features);
  sinew::ubisom& som = state_.model.som;
  state_.past.add(som.train(on_device(rows), static_cast<std::int64_t>(count)), count, som);
  publish();
}

wire::Reply live_map::acknowledgement(std::int64_t steps) const {
  wire::Reply reply;
  reply.mutable_train_ack()->set_steps(steps);
  if (folder_) reply.mutable_train_ack()->set_checkpoint_steps(saved_steps_);
  return reply;
}

void live_map::locate(std::int64_t unit, auto& reply) const {
  const std::int64_t cols = state_.model.som.options().cols;
  reply.set_x(static_cast<std::int32_t>(unit % cols));
  reply.set_y(static_cast<std::int32_t>(unit / cols));
}

wire::Reply live_map::answer(const wire::Request& request) try {
  wire::Reply reply;
  switch (request.request_case()) {
    case wire::Request::kHello:
      describe(*reply.mutable_hello_ack());
      break;
    case wire::Request::kInit:
      init(request.init());
      reply.mutable_init_ack()->set_success(true);
      break;
    case wire::Request::kRequestMap:
      describe(*reply.mutable_map());
      break;
    case wire::Request::kSetMap:
      set_map(request.set_map());
      reply.mutable_set_map_ack()->set_success(true);
      break;
    case wire::Request::kGetLastBmu:
      locate(last_winner(), *reply.mutable_last_bmu());
      break;
    case wire::Request::kGetLastBmus:
      list_winners(request.get_last_bmus().n(), *reply.mutable_last_bmus());
      break;
    case wire::Request::kRequestBmuProcess:
      locate(nearest_unit(values_of(request.request_bmu_process().observation())),
             *reply.mutable_processed_bmu());
      break;
    case wire::Request::kCheckpoint:
      if (!folder_) throw refusal(wire::NOT_SAVED, "the server was started without --state.");
      save(state_);
      reply.mutable_checkpoint_ack()->set_steps(saved_steps_);
      break;
    default:
      throw refusal(wire::UNKNOWN_REQUEST, "the frame holds no request that this server knows.");
  }
  publish();
  return reply;
} catch (const refusal& cause) {
  return cause.as_reply();
} catch (const sinew::error& cause) {
  return refusal(wire::DEVICE_FAILURE, cause.what()).as_reply();
}

void live_map::init(const wire::Init& request) {
  const sinew::ubisom& present = state_.model.som;
  sinew::ubisom som(present.features(), options_of(request, present.options()));
  if (!request.initial_map().empty())
    som.set_map(on_device(form_.map(values_of(request.initial_map()))));
  served_state fresh{{som, form_.scale, state_.model.feature_names}, recent_past(som)};
  // A client that keeps sending Init must not push out the backups that have learnt something.
  if (folder_) save(fresh, state_.past.steps() > 0 || !folder_->has_backup());
  state_ = std::move(fresh);
  begin_run();
}

void live_map::set_map(const wire::SetMap& request) {
  served_state changed = state_;
  changed.model.som.set_map(on_device(form_.map(values_of(request.new_map()))));
  if (folder_) save(changed);
  state_ = std::move(changed);
}

void live_map::save_changes() {
  if (folder_ && (saved_steps_ != state_.past.steps() || metrics_.last_checkpoint_failed))
    save(state_);
}

void live_map::save(const served_state& state, bool back_up_present) try {
  if (back_up_present) folder_->back_up(state_.as_file());
  state.as_file().save(folder_->checkpoint());
  metrics_.checkpoint_steps = saved_steps_ = state.past.steps();
  metrics_.last_checkpoint_failed = false;
  ++metrics_.checkpoints;
} catch (const std::system_error& cause) {
  metrics_.last_checkpoint_failed = true;
  ++metrics_.checkpoint_failures;
  throw refusal(wire::NOT_SAVED, cause.what());
}

void live_map::describe(wire::HelloAck& reply) const {
  const sinew::ubisom_options& options = state_.model.som.options();
  reply.set_features(static_cast<std::int32_t>(form_.features));
  reply.set_rows(static_cast<std::int32_t>(options.rows));
  reply.set_cols(static_cast<std::int32_t>(options.cols));
  for (const std::string& name : state_.model.feature_names) reply.add_feature_names(name);
  reply.set_steps(state_.past.steps());
  if (folder_) reply.set_checkpoint_steps(saved_steps_);
  reply.set_run(run_);
  reply.set_first_step(first_step_);
}

void live_map::describe(wire::Map& reply) const {
  const std::int64_t steps = state_.past.steps();
  reply.set_t(static_cast<std::int32_t>(
      std::min<std::int64_t>(steps, std::numeric_limits<std::int32_t>::max())));
  reply.set_steps(steps);
  reply.set_ordering(state_.past.ordering());
  if (state_.past.latest()) {
    const auto [error, utility, drift, rate, radius] = *state_.past.latest();
    reply.set_average_quantization_error(error);
    reply.set_average_neuron_utility(utility);
    reply.set_drift(drift);
  }
  for (const double value : form_.scale.invert(to_vector(state_.model.som.map())))
    reply.add_map(static_cast<float>(value));
}

std::int64_t live_map::last_winner() const {
  if (!state_.past.winners().empty()) return state_.past.winners().back();
  throw refusal(wire::NOT_TRAINED, "there is no winner before the first Train.");
}

void live_map::list_winners(std::size_t count, wire::LastBmus& reply) const {
  if (count > kept_winners) {
    throw refusal(wire::BAD_PARAMETER,
                  fmt::format("n must be at most {}, not {}.", kept_winners, count));
  }
  const auto& winners = state_.past.winners();
  for (std::size_t i = winners.size() - std::min(count, winners.size()); i < winners.size(); ++i)
    locate(winners[i], *reply.add_bmus());
  reply.set_steps(state_.past.steps());
}

std::int64_t live_map::nearest_unit(std::span<const float> observation) const {
  return project(state_.model.som.map(), on_device(form_.observation(observation))).winner[0];
}

}  // namespace app
