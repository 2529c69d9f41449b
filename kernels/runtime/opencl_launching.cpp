// Launches, events, and waits across queues.
#include "kernels/runtime/opencl_calls.hpp"
#include "kernels/runtime/opencl_launching.cl.hpp"

namespace kerngauge::runtime {
namespace {

/// A count on the device, which starts at 0, and the kernels that raise it.
class Counter {
 public:
  explicit Counter(opencl::Queue& queue)
      : queue_(plain_queue(queue)),
        count_(context_of(queue), CL_MEM_READ_WRITE, 2 * sizeof(cl_uint)),
        program_(queue.build(opencl_launching_source, "")),
        count_up_(opencl::bind(program_, "count_up", count_)),
        dawdle_(opencl::bind(program_, "dawdle", count_, dawdling)) {
    for (cl_uint index = 0; index < chain_length; ++index)
      links_.push_back(opencl::bind(program_, "chain_link", count_, index));
    clear();
  }

  [[nodiscard]] const cl::CommandQueue& queue() const { return queue_; }
  [[nodiscard]] const std::vector<cl::Kernel>& links() const { return links_; }
  void count_up() const { queue_.enqueueNDRangeKernel(count_up_, cl::NullRange, 1); }
  void hold_up(cl::Event* ended = nullptr) const {
    queue_.enqueueNDRangeKernel(dawdle_, cl::NullRange, 1, cl::NullRange, nullptr, ended);
  }

  /// Gives the count, and starts anew.
  cl_uint operator()() const {
    cl_uint count = 0;
    queue_.enqueueReadBuffer(count_, CL_TRUE, 0, sizeof count, &count);
    clear();
    return count;
  }

 private:
  void clear() const {
    queue_.enqueueFillBuffer(count_, cl_uint{0}, 0, sizeof(cl_uint));
    queue_.finish();
  }

  cl::CommandQueue queue_;
  cl::Buffer count_;
  cl::Program program_;
  cl::Kernel count_up_, dawdle_;
  std::vector<cl::Kernel> links_;
};

Call enqueue(opencl::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  // A longer burst could fill the queue, and the host would then wait for the device.
  return {[counter] { counter.count_up(); },
          {.effect = counter, .pause = [own = counter.queue()] { own.finish(); }, .burst = 512}};
}

Call chain(opencl::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  return {[counter] {
            for (const cl::Kernel& link : counter.links())
              counter.queue().enqueueNDRangeKernel(link, cl::NullRange, 1);
            counter.queue().finish();
          },
          {.effect = counter}};
}

Call event(opencl::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  const auto slow_work = place_for<cl::Event>();
  const auto had_ended = place_for<bool>();
  return {[=] {
            cl::Event marker;
            counter.queue().enqueueMarkerWithWaitList(nullptr, &marker);
            marker.wait();
            if ((*slow_work)() == nullptr) return;
            *had_ended =
                std::exchange(*slow_work, {}).getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() ==
                CL_COMPLETE;
          },
          {.effect = [=] { return std::exchange(*had_ended, false) ? 1U : 0U; },
           .hold_up = [=] { counter.hold_up(slow_work.get()); }}};
}

/// The chain's links take turns on two queues.
Call stream_wait(opencl::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  return {[counter, queues = std::array{counter.queue(), plain_queue(queue)}] {
            std::vector<cl::Event> before;
            for (std::size_t index = 0; index < chain_length; ++index) {
              cl::Event ended;
              queues[index % 2].enqueueNDRangeKernel(counter.links()[index], cl::NullRange, 1,
                                                     cl::NullRange, &before, &ended);
              queues[index % 2].flush();  // Or the other queue might wait for ever.
              before = {ended};
            }
            before.front().wait();
          },
          {.effect = counter, .hold_up = [counter] { counter.hold_up(); }}};
}

}  // namespace

OpenclCalls opencl_launching() {
  return {{"enqueue", enqueue}, {"chain", chain}, {"event", event}, {"stream_wait", stream_wait}};
}

}  // namespace kerngauge::runtime
