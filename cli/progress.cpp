#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cmath>

#include "cli/terminal.hpp"
#include "support/table.hpp"

namespace kerngauge::cli {
namespace {

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Expects each case to take as long as it last did, or as the others do if it has not run yet.
class Forecast {
 public:
  Forecast(std::span<const Case> cases, const Schedule& schedule) : last_(cases.size()) {
    for (const Case& each : cases) {
      visits_left_.push_back(schedule.rounds + (schedule.metered.contains(each.id.name()) ? 1 : 0));
    }
  }

  void start(std::size_t index, double now) {
    if (started_ >= 0) {
      last_[current_] = now - started_;
      --visits_left_[current_];
      ++finished_;
    }
    current_ = index;
    started_ = now;
  }

  [[nodiscard]] double seconds_left(double now) const {
    if (finished_ == 0) return -1;
    double left = 0;
    for (std::size_t i = 0; i < last_.size(); ++i) {
      const double each = last_[i] > 0 ? last_[i] : started_ / finished_;
      left += (each * visits_left_[i]) - (i == current_ ? std::min(each, now - started_) : 0);
    }
    return left;
  }

 private:
  std::vector<unsigned> visits_left_;
  std::vector<double> last_;
  std::size_t current_ = 0;
  double started_ = -1;
  unsigned finished_ = 0;
};

}  // namespace

ProgressBar::~ProgressBar() {
  if (drawn_ > 0) print_note('\r' + std::string(drawn_, ' ') + '\r');
}

double ProgressBar::elapsed() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void ProgressBar::draw(double seconds_left, const std::string& activity) {
  if (!is_terminal(stderr)) return;
  constexpr std::size_t cells = 20;
  const double share = seconds_left < 0 ? 0 : elapsed() / (elapsed() + seconds_left);
  const std::string bar(static_cast<std::size_t>(share * cells), '#');
  const auto seconds = static_cast<long>(std::ceil(seconds_left));
  const std::string left =
      seconds < 0 ? "-:--" : fmt::format("{}:{:02}", seconds / 60, seconds % 60);
  std::string line = fmt::format("[{:<{}}] {} left  {}", bar, cells, left, printable(activity));
  drawn_ = terminal_width() - 1;
  line.resize(drawn_, ' ');
  print_note('\r' + line + '\r');
}

std::vector<CaseResult> run_with_progress(std::span<const Case> cases, const Sources& sources,
                                          const Schedule& schedule) {
  ProgressBar bar;
  Forecast forecast(cases, schedule);
  std::string activity;
  const auto redraw = [&] { bar.draw(forecast.seconds_left(bar.elapsed()), activity); };
  const auto starting = [&](std::size_t index, unsigned round) {
    forecast.start(index, bar.elapsed());
    activity =
        round < schedule.rounds ? fmt::format("round {}/{}", round + 1, schedule.rounds) : "power";
    activity += "  " + cases[index].id.name();
    redraw();
  };
  return run_cases(cases, sources, schedule, {starting, redraw});
}

}  // namespace kerngauge::cli
