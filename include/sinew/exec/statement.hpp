// Statements and regions: where recorded expressions are run, or traced to run together.
#pragma once

#include <string>

#include "sinew/base/source_line.hpp"
#include "sinew/exec/recorder.hpp"

namespace sinew::detail {

class region;

/// The region that this thread is tracing, if any.
inline thread_local region* open_region = nullptr;

/// If set, it is called between the batches of a long loop. It may throw to abandon the statement,
/// which leaves undefined any array that the statement overwrites.
inline thread_local void (*between_batches)() = nullptr;

/// A container, without its type.
struct container_ref {
  storage_ref* data;
  element_type type;
  std::span<std::int64_t> shape;
};

// While a region is traced, it stands in for the containers that it touches.
[[nodiscard]] snapshot traced_value(const container_ref& of);
/// Makes `made` a container of the present step. It holds its storage, or zeros if it has none.
void declare_in_region(const container_ref& made);
void forget_in_region(const storage_ref* data) noexcept;
/// Names the innermost loop or region, and is 0 outside all.
[[nodiscard]] std::uint64_t present_scope() noexcept;
/// Whether this thread is tracing a function that is differentiated.
[[nodiscard]] bool is_differentiating() noexcept;
/// Throws inside a region. `what` is the read that was tried.
void require_host(const char* what, source_line at = {});

/// Runs a tape that was written outside any statement. Each output goes to its target.
void run_tape(recorder& tape, std::span<const tape_output> outputs,
              std::span<storage_ref* const> targets);
[[nodiscard]] std::string explain_tape(recorder& tape, std::span<const tape_output> outputs,
                                       bool list_graphs);

/// One assignment. Outside a region, `assign` runs it.
class statement {
 public:
  statement();
  statement(const statement&) = delete;
  statement& operator=(const statement&) = delete;
  ~statement();

  [[nodiscard]] recorder& tape() const { return *recorder_; }
  /// The node for what `of` holds now.
  [[nodiscard]] int value_of(const container_ref& of) const;
  /// Gives `target` the value `node`, of `shape`.
  void assign(const container_ref& target, int node, extents_view shape) const;
  [[nodiscard]] std::string explain(int node, bool list_graphs) const;

 private:
  recorder* recorder_;
};

/// A `fuse`, `loop` or `when`. Unless it is committed, all that happened in it is undone.
class region_scope {
 public:
  region_scope();
  region_scope(const region_scope&) = delete;
  region_scope& operator=(const region_scope&) = delete;
  ~region_scope();

  /// Opens a loop of at most `count` steps, and gives its counter. `max_steps` is the value of
  /// that node, if the host knows it.
  [[nodiscard]] snapshot open_loop(int count, bool conditional, std::int64_t max_steps = -1);
  /// Closes it. It goes on while `condition` holds, or always if that is -1. Gives the steps that
  /// it took, if they are `wanted`.
  snapshot close_loop(int condition, bool wanted);
  /// Keeps what happened, and runs it if no region encloses this one.
  void commit();
  /// The plan of the region, which must be the outermost. Nothing runs.
  [[nodiscard]] std::string explain(bool list_graphs) const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace sinew::detail
