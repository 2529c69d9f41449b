// Launches, events, waits across streams, and graphs.
#include "kernels/runtime/cuda_calls.hpp"

namespace kerngauge::runtime {
namespace {

using cuda::check;
using Count = std::uint32_t;

__global__ void count_up(Count* count) { ++*count; }

/// Each link has a page of its own. With one place for all, a graph would take up to 14% longer
/// wherever the driver happened to put that place in a far part of the cache.
constexpr std::size_t counts_in_page = 4096 / sizeof(Count);

/// A link counts only if the one before it has.
__global__ void chain_link(Count* counts, Count index) {
  if (index == 0 || counts[(index - 1) * counts_in_page] == index)
    counts[index * counts_in_page] = index + 1;
}

/// It stores a number other than 0.
__global__ void dawdle(Count* result) {
  Count value = 1;
  for (Count turn = 0; turn < dawdling; ++turn) value = (value * value) + turn;
  *result = value | 1U;
}

/// Counts on the device, which start at 0.
class Counter {
 public:
  explicit Counter(cuda::Queue& queue)
      : queue_(queue), count_(queue.allocate<Count>(chain_length * counts_in_page)) {
    queue.clear(count_);
  }

  [[nodiscard]] Count* get() const { return count_.get(); }
  void hold_up() const { dawdle<<<1, 1, 0, queue_.stream()>>>(get() + 1); }

  /// Gives the highest count, and starts anew.
  Count operator()() const {
    std::vector<Count> pages(count_.size());
    queue_.copy(count_, std::span(pages));
    queue_.clear(count_);
    queue_.finish();
    Count count = 0;
    for (std::size_t i = 0; i < pages.size(); i += counts_in_page)
      count = std::max(count, pages[i]);
    return count;
  }

 private:
  cuda::Queue& queue_;
  cuda::Buffer<Count> count_;
};

void enqueue_chain(cudaStream_t stream, Count* count) {
  for (Count index = 0; index < chain_length; ++index)
    chain_link<<<1, 1, 0, stream>>>(count, index);
}

std::shared_ptr<CUevent_st> new_event() {
  return made_by<cudaEventDestroy>("creating an event", cudaEventCreateWithFlags,
                                   cudaEventDisableTiming);
}

Call enqueue(cuda::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  // A longer burst could fill the stream, and the host would then wait for the device.
  return {[counter, stream = queue.stream()] { count_up<<<1, 1, 0, stream>>>(counter.get()); },
          {.effect = counter, .pause = [&queue] { queue.finish(); }, .burst = 512}};
}

Call chain(cuda::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  return {[counter, &queue] {
            enqueue_chain(queue.stream(), counter.get());
            queue.finish();
          },
          {.effect = counter}};
}

Call event(cuda::Queue& queue, std::size_t /*bytes*/) {
  const auto result = cuda::Queue::allocate_pinned<Count>(1);
  const auto had_ended = place_for<bool>();
  return {[=, event = new_event(), stream = queue.stream()] {
            check(cudaEventRecord(event.get(), stream), "recording an event");
            check(cudaEventSynchronize(event.get()), "waiting for an event");
            *had_ended = *result.get() != 0;
          },
          {.effect = [=] { return std::exchange(*had_ended, false) ? 1U : 0U; },
           .hold_up =
               [=, &queue] {
                 *result.get() = 0;
                 dawdle<<<1, 1, 0, queue.stream()>>>(result.get());
               }}};
}

/// The chain's links take turns on two streams.
Call stream_wait(cuda::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  const std::shared_ptr<CUstream_st> other = new_stream();
  return {[counter, other, event = new_event(), &queue] {
            std::array streams{queue.stream(), other.get()};
            for (Count index = 0; index < chain_length; ++index) {
              chain_link<<<1, 1, 0, streams[0]>>>(counter.get(), index);
              check(cudaEventRecord(event.get(), streams[0]), "recording an event");
              check(cudaStreamWaitEvent(streams[1], event.get()), "making a stream wait");
              std::swap(streams[0], streams[1]);
            }
            queue.finish();
          },
          {.effect = counter, .hold_up = [counter] { counter.hold_up(); }}};
}

using Graph = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

Graph graph_of_chain(cudaStream_t stream, Count* count) {
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "capturing a graph");
  enqueue_chain(stream, count);
  cudaGraph_t captured = nullptr;
  check(cudaStreamEndCapture(stream, &captured), "capturing a graph");
  const Owner<cudaGraph_t, cudaGraphDestroy> owner(captured);
  return made_by<cudaGraphExecDestroy>("instantiating a graph", cudaGraphInstantiateWithFlags,
                                       captured, 0);
}

void run_graph(cudaGraphExec_t graph, cudaStream_t stream) {
  check(cudaGraphLaunch(graph, stream), "launching a graph");
  wait_for(stream);
}

Call graph_build(cuda::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  const auto graph = place_for<Graph>();
  return {[=, stream = queue.stream()] {
            *graph = nullptr;
            *graph = graph_of_chain(stream, counter.get());
          },
          {.effect = [=, stream = queue.stream()] {
            run_graph(Graph(std::move(*graph)).get(), stream);
            return counter();
          }}};
}

Call graph_launch(cuda::Queue& queue, std::size_t /*bytes*/) {
  const Counter counter(queue);
  const std::shared_ptr<CUgraphExec_st> graph = graph_of_chain(queue.stream(), counter.get());
  return {[graph, stream = queue.stream()] { run_graph(graph.get(), stream); },
          {.effect = counter}};
}

}  // namespace

CudaCalls cuda_launching() {
  return {{"enqueue", enqueue},
          {"chain", chain},
          {"event", event},
          {"stream_wait", stream_wait},
          {"graph_build", graph_build},
          {"graph_launch", graph_launch}};
}

}  // namespace kerngauge::runtime
