// `vart` on a board, through the vendor's runner.
#include <fmt/format.h>

#include "devices/vart/queue.hpp"
#include "kernels/dpu/vart_frames.hpp"
#include "kernels/softmax/dpu_unit.hpp"
#include "models/boards.hpp"
#include "models/published.hpp"
#include "support/errors.hpp"
#include "support/process/isolated.hpp"

namespace kerngauge::dpu {
namespace {

Steps open_steps(const Job<OnBoard>& job, const vart_device::Queue& queue) {
  Placement placement{.runner_library = "libvart-dpu-runner.so", .core = queue.core()};
  if (job.problem.model->classifier) placement.softmax_unit = softmax::board_unit();
  return frame_steps(job.input, job.output, placement);
}

/// Runs a frame in a child process, where VART's abort can be told as an error.
void rehearse(const Job<OnBoard>& job, const vart_device::Queue& queue) {
  if (std::getenv(vart_device::no_rehearsal_variable) != nullptr) return;
  try {
    run_isolated([&] {
      try {
        open_steps(job, queue).launch();
      } catch (const WrongAnswer&) {
        return "wrong";  // The real run will say so.
      }
      return "";
    });
  } catch (const Aborted& abort) {
    throw std::runtime_error(fmt::format("VART aborted: {}", abort.what()));
  }
}

/// For a board with the cores of a published one. The fingerprints have matched, so the model's
/// architecture is the board's.
void add_published(Steps& steps, const models::Model& model, const Device& device) {
  const models::PublishedModel* const row = models::find_published(model.name);
  for (const models::Board& board : models::boards) {
    const std::string& dpu = model.stages.front().dpu;
    if (row == nullptr || device.facts.contains("cores_in_use") ||
        !row->on_board.contains(board.name) ||
        device.facts.at("cores") != std::to_string(board.cores) || !dpu.starts_with("DPUCZDX8G") ||
        dpu.find(board.architecture) == std::string::npos) {
      continue;
    }
    steps.notes["published_on"] =
        fmt::format("a {} with {} x {} at {} MHz, by Xilinx with Vitis AI 1.4", board.title,
                    board.cores, board.architecture, board.mhz);
    steps.notes["published_fps_single"] = fmt::format("{}", row->on_board.at(board.name).single);
    steps.notes["published_fps_multi"] = fmt::format("{}", row->on_board.at(board.name).multi);
  }
}

Steps on_board(Job<OnBoard> job, vart_device::Queue& queue) {
  if (const std::string reason = obstacle(job.problem, queue.device()); !reason.empty()) {
    throw UsageError(reason);
  }
  // Only before the first runner: a child cannot share a driver that its parent has open.
  std::call_once(job.input->rehearsed, rehearse, job, queue);
  Steps steps = open_steps(job, queue);
  add_published(steps, *job.problem.model, queue.device());
  return steps;
}

const bool added = add_variant("vart", on_board);

}  // namespace
}  // namespace kerngauge::dpu
