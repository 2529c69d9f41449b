// `hardware` and `auto` on a board.
#include "kernels/softmax/dpu_unit.hpp"

#include <unistd.h>

#include <xir/sfm_controller.hpp>

#include "devices/vart/queue.hpp"
#include "kernels/softmax/automatic.hpp"
#include "kernels/softmax/cpu_tuned.hpp"
#include "kernels/softmax/plain.hpp"

namespace kerngauge::softmax {
namespace {

using Controller = std::shared_ptr<xir::SfmController>;

bool takes(const Controller& unit, std::size_t classes, int fix_point) {
  constexpr std::size_t most_classes_of_unit =
      1023;  // The controller of /dev/dpu does not test it.
  return unit && classes <= most_classes_of_unit &&
         unit->supported(std::ldexp(1.0F, -fix_point), static_cast<unsigned>(classes), 1);
}

/// The controller copies a run into its workspace, with each row padded to four classes and with
/// logits and probabilities each on whole pages. It would cut up a larger run itself, but gives the
/// last part the remainder, which can overflow both the workspace and the unit's count of rows.
std::size_t rows_in_one_run(std::size_t classes) {
  constexpr std::size_t most_rows = 65535, usual_workspace = 5U << 20U;
  const char* const set = std::getenv("XLNX_SMFC_BUFFER_SIZE");
  const std::size_t workspace = set != nullptr ? std::strtoul(set, nullptr, 0) : usual_workspace;
  const std::size_t pages = 2 * static_cast<std::size_t>(getpagesize());
  const std::size_t row_bytes = round_up(classes, 4) * (sizeof(I8) + sizeof(float));
  if (workspace < pages + row_bytes)
    throw Unavailable("XLNX_SMFC_BUFFER_SIZE has no room for a row");
  return std::min(most_rows, (workspace - pages) / row_bytes);
}

/// The controller aborts on what it does not take, and does not say why.
void require_support(const Controller& unit, const Softmax<I8>& problem) {
  constexpr int usual_fix_point = 4;
  if (takes(unit, problem.classes, problem.fix_point)) return;
  if (!takes(unit, 2, usual_fix_point)) {
    throw Unavailable("this DPU has no softmax unit, or XLNX_ENABLE_HW_SMFC turns it off");
  }
  throw Unavailable(takes(unit, problem.classes, usual_fix_point)
                        ? "the softmax unit takes a fix point from 2 up, or from 3 through /dev/dpu"
                        : "the softmax unit takes up to 1023 classes");
}

Steps hardware(Job<Softmax<I8>> job, vart_device::Queue& /*queue*/) {
  const Controller unit = xir::SfmController::get_instance();
  require_support(unit, job.problem);
  const std::size_t classes = job.problem.classes, at_once = rows_in_one_run(classes);
  return {.launch =
              [=] {
                for (std::size_t row = 0; row < job.problem.rows; row += at_once) {
                  unit->run(&job.input[row * classes], job.problem.scale(),
                            static_cast<unsigned>(classes),
                            static_cast<unsigned>(std::min(at_once, job.problem.rows - row)),
                            &job.output[row * classes]);
                }
              },
          .advisory = true};
}

Steps automatic(Job<Softmax<I8>> job, vart_device::Queue& queue) {
  const Unit unit = board_unit();
  const Way way = automatic_way(job.problem.classes, job.problem.fix_point, &unit);
  if (way == Way::hardware) return as_chosen(hardware(job, queue), way);
  if (way == Way::c)
    return as_chosen({.launch = [job] { plain_rows(job, 0, job.problem.rows); }}, way);
  const Tuned<I8> tuned(job.problem, job.input.data(), job.output.data());
  return as_chosen({.launch = [=] { tuned.run_rows(0, job.problem.rows); }}, way);
}

const bool added = add_variant("hardware", hardware) && add_variant("auto", automatic);

}  // namespace

Unit board_unit() {
  const Controller unit = xir::SfmController::get_instance();
  return {.takes = std::bind_front(takes, unit),
          .run = [unit](std::span<const I8> logits, int fix_point, float* probabilities) {
            unit->run(logits.data(), std::ldexp(1.0F, -fix_point),
                      static_cast<unsigned>(logits.size()), 1, probabilities);
          }};
}

}  // namespace kerngauge::softmax
