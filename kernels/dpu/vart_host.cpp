// `vart` on the processor, through our own runner.
#include <fmt/format.h>

#include "devices/cpu/queue.hpp"
#include "devices/module.hpp"
#include "kernels/dpu/vart_frames.hpp"
#include "models/boards.hpp"
#include "models/published.hpp"
#include "support/errors.hpp"

namespace kerngauge::dpu {
namespace {

Steps on_host(Job<OnHost> job, cpu::Queue& /*queue*/) {
  if (const std::string reason = obstacle(job.problem, {}); !reason.empty()) {
    throw UsageError(reason);
  }
  const std::filesystem::path runner =
      module_folder().parent_path() / "libvart-kerngauge-runner.so";
  Steps steps = frame_steps(job.input, job.output, {.runner_library = runner});
  steps.notes["caveat"] =
      "run on the host's processor by kerngauge's own runner: not the speed of any DPU";
  note_published_board(steps, *job.problem.model);
  return steps;
}

const bool added = add_variant("vart", on_host);

const bool versioned = add_library("vart", [] { return KERNGAUGE_VART_VERSION; });

}  // namespace

void note_published_board(Steps& steps, const models::Model& model) {
  const models::Board& board = models::boards.front();
  const models::PublishedModel* const row = models::find_published(model.name);
  if (row == nullptr || model.from_onnx || !row->on_board.contains(board.name)) return;
  steps.notes["board"] = board.title;
  steps.notes["board_dpu"] =
      fmt::format("{} x {} at {} MHz", board.cores, board.architecture, board.mhz);
  steps.notes["board_fps_single"] = fmt::format("{}", row->on_board.at(board.name).single);
  steps.notes["board_fps_multi"] = fmt::format("{}", row->on_board.at(board.name).multi);
}

}  // namespace kerngauge::dpu
