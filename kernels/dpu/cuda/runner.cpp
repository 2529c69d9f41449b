// A VART runner plugin that executes a DPUCZDX8G subgraph on a CUDA device.
#include <vart/runner_ext.hpp>
#include <xir/attrs/attrs.hpp>

#include "kernels/dpu/cuda/execution.hpp"
#include "kernels/dpu/plugin/subgraph.hpp"
#include "kernels/dpu/plugin/tensors.hpp"

namespace kerngauge::dpu {
namespace {

/// As with a DPU's buffers, what the host writes reaches the device with `sync_for_write`, and what
/// the device wrote reaches the host with `sync_for_read`. Both take all frames.
class MirroredBuffer final : public FrameBuffer {
 public:
  MirroredBuffer(std::unique_ptr<xir::Tensor> tensor, std::size_t frames, std::int8_t* on_device,
                 cuda::Queue& queue)
      : FrameBuffer(tensor.get(), pinned(*tensor), frames),
        owned_(std::move(tensor)),
        on_device_(on_device),
        queue_(queue) {}

  [[nodiscard]] location_t get_location() const override { return location_t::HOST_PHY; }

  void sync_for_write(std::uint64_t /*offset*/, std::size_t /*size*/) override {
    queue_.copy_bytes(data_, on_device_, bytes());
  }
  void sync_for_read(std::uint64_t /*offset*/, std::size_t /*size*/) override {
    queue_.copy_bytes(on_device_, data_, bytes());
    queue_.finish();
  }

 private:
  static std::shared_ptr<void> pinned(const xir::Tensor& tensor) {
    const auto memory = cuda::Queue::allocate_pinned<std::int8_t>(
        static_cast<std::size_t>(tensor.get_element_num()));
    return {memory.get(), [memory](void*) {}};
  }
  [[nodiscard]] std::size_t bytes() const { return frames() * frame(0).size(); }

  std::unique_ptr<xir::Tensor> owned_;
  std::int8_t* on_device_;
  cuda::Queue& queue_;
};

std::shared_ptr<const gpu::Loaded> load(const xir::Subgraph& subgraph, std::size_t batch,
                                        std::optional<std::size_t> tile, cuda::Queue& queue) {
  queue.make_current();
  return shared_among_runners<gpu::Loaded>(std::tuple(&subgraph, batch, tile, queue.index()), [&] {
    gpu::Gpu device = gpu::describe(queue);
    device.forced_tile = tile;
    return std::make_shared<gpu::Loaded>(
        gpu::plan_program(runnable_network(subgraph, "the GPU"), static_cast<int>(batch), device),
        queue);
  });
}

class CudaRunner final : public vart::RunnerExt {
 public:
  CudaRunner(const xir::Subgraph& subgraph, std::size_t batch, std::optional<std::size_t> tile,
             std::shared_ptr<cuda::Queue> queue, LayerClock* clock)
      : batch_(batch),
        queue_(std::move(queue)),
        execution_(load(subgraph, batch, tile, *queue_), *queue_),
        inputs_(mirrors(subgraph.get_sorted_input_tensors(), execution_.program().inputs)),
        outputs_(mirrors(subgraph.get_sorted_output_tensors(), execution_.program().outputs)),
        clock_(clock) {}

  /// With the runner's own buffers it only enqueues. With a caller's, it has finished when it
  /// returns.
  std::pair<std::uint32_t, int> execute_async(const Tensors::Buffers& inputs,
                                              const Tensors::Buffers& outputs) override {
    const std::scoped_lock lock(mutex_);
    queue_->make_current();
    const std::size_t frames = std::min(inputs_.frames(inputs), outputs_.frames(outputs));
    for (std::size_t first = 0; first < frames; first += batch_) {
      const std::size_t count = std::min(batch_, frames - first);
      if (inputs != inputs_.buffers()) {
        queue_->finish();  // The last batch may still be on its way from the same memory.
        for (std::size_t i = 0; i < count; ++i) inputs_.take(inputs, first + i, i);
        for (vart::TensorBuffer* buffer : inputs_.buffers()) buffer->sync_for_write(0, 0);
      }
      if (clock_ != nullptr && clock_->running) {
        execution_.time_layers(*clock_);
      } else {
        execution_.enqueue();
      }
      if (outputs != outputs_.buffers()) {
        for (vart::TensorBuffer* buffer : outputs_.buffers()) buffer->sync_for_read(0, 0);
        for (std::size_t i = 0; i < count; ++i) outputs_.give(outputs, first + i, i);
      }
    }
    return {++jobs_, 0};
  }

  int wait(int /*job*/, int /*timeout*/) override {
    queue_->finish();
    return 0;
  }

  std::vector<const xir::Tensor*> get_input_tensors() override { return inputs_.tensors(); }
  std::vector<const xir::Tensor*> get_output_tensors() override { return outputs_.tensors(); }
  Tensors::Buffers get_inputs() override { return inputs_.buffers(); }
  Tensors::Buffers get_outputs() override { return outputs_.buffers(); }

 private:
  [[nodiscard]] Tensors mirrors(const std::vector<const xir::Tensor*>& tensors,
                                const std::vector<gpu::Place>& places) const {
    std::vector<std::unique_ptr<FrameBuffer>> buffers;
    for (const xir::Tensor* tensor : tensors) {
      const gpu::Place& place = places.at(buffers.size());
      if (batch_ * place.frame_bytes() > INT32_MAX)
        throw UsageError("a batch of the tensor " + tensor->get_name() +
                         " has more values than VART can count");
      std::vector<std::int32_t> shape = tensor->get_shape();
      shape.at(0) *= static_cast<std::int32_t>(batch_);
      auto batched = xir::Tensor::create(tensor->get_name(), shape, tensor->get_data_type());
      batched->set_attrs(tensor->get_attrs());
      buffers.push_back(std::make_unique<MirroredBuffer>(std::move(batched), batch_,
                                                         execution_.address_of(place), *queue_));
    }
    return Tensors(std::move(buffers));
  }

  std::size_t batch_;
  std::shared_ptr<cuda::Queue> queue_;
  gpu::Execution execution_;
  Tensors inputs_, outputs_;
  LayerClock* clock_;
  std::mutex mutex_;
  std::uint32_t jobs_ = 0;
};

}  // namespace
}  // namespace kerngauge::dpu

// The two ways in which VART asks a plugin for a runner.
extern "C" {

[[gnu::visibility("default")]] vart::Runner* create_runner_with_attrs(const xir::Subgraph* subgraph,
                                                                      xir::Attrs* attributes) {
  namespace dpu = kerngauge::dpu;
  using kerngauge::cuda::Queue;
  const auto given = [&]<class T>(const char* name, const T& usual) {
    return attributes == nullptr ? usual
                                 : kerngauge::models::attribute_or<T>(*attributes, name, usual);
  };
  if (given("mode", std::string()) == "ref")
    throw kerngauge::UsageError("only the host's runner has the mode 'ref'");
  const std::size_t batch = given(dpu::batch_attribute, std::size_t{1});
  if (batch == 0 || batch > INT32_MAX)
    throw kerngauge::UsageError("a batch cannot have " + std::to_string(batch) + " frames");
  kerngauge::Queue* const lent =
      given(dpu::queue_attribute, static_cast<kerngauge::Queue*>(nullptr));
  return new dpu::CudaRunner(
      *subgraph, batch, given(dpu::tile_attribute, std::optional<std::size_t>()),
      lent != nullptr
          ? std::shared_ptr<Queue>(&dynamic_cast<Queue&>(*lent), [](Queue*) {})
          : std::make_shared<Queue>(static_cast<int>(given(dpu::device_attribute, std::size_t{0}))),
      given(dpu::LayerClock::attribute, static_cast<dpu::LayerClock*>(nullptr)));
}

[[gnu::visibility("default")]] vart::Runner* create_runner(const xir::Subgraph* subgraph) {
  return create_runner_with_attrs(subgraph, nullptr);
}
}
