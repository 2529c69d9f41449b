// `cudnn`: cudnnSoftmaxForward in its accurate mode, since the fast one skips the maximum.
#include <cudnn.h>

#include <limits>

#include "devices/cuda/queue.hpp"
#include "kernels/softmax/peer.hpp"

namespace kerngauge::softmax {
namespace {

void check(cudnnStatus_t status, const char* action) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuDNN, ") + action + ": " + cudnnGetErrorString(status));
}

template <class T, cudnnDataType_t type>
Steps cudnn(Job<Softmax<T>> job, cuda::Queue& queue) {
  if (job.output.size() > std::numeric_limits<int>::max())
    throw Unavailable("cuDNN counts a tensor's values in an int");
  require_defined_rows(job);
  cudnnHandle_t new_handle = nullptr;
  check(cudnnCreate(&new_handle), "starting");
  const std::shared_ptr<cudnnContext> handle(new_handle, cudnnDestroy);
  check(cudnnSetStream(handle.get(), queue.stream()), "choosing the stream");
  cudnnTensorDescriptor_t new_tensor = nullptr;
  check(cudnnCreateTensorDescriptor(&new_tensor), "describing the tensor");
  const std::shared_ptr<cudnnTensorStruct> tensor(new_tensor, cudnnDestroyTensorDescriptor);
  check(cudnnSetTensor4dDescriptor(tensor.get(), CUDNN_TENSOR_NCHW, type,
                                   static_cast<int>(job.problem.rows),
                                   static_cast<int>(job.problem.classes), 1, 1),
        "describing the tensor");
  const auto logits = queue.allocate<T>(job.input.size()),
             probabilities = queue.allocate<T>(job.output.size());
  return {.upload = [=, &queue] { queue.copy(job.input, logits); },
          .launch =
              [=] {
                const float one = 1, zero = 0;
                check(cudnnSoftmaxForward(handle.get(), CUDNN_SOFTMAX_ACCURATE,
                                          CUDNN_SOFTMAX_MODE_INSTANCE, &one, tensor.get(),
                                          logits.get(), &zero, tensor.get(), probabilities.get()),
                      "softmax");
              },
          .download = [=, &queue] { queue.copy(probabilities, job.output); },
          .notes = {{"cudnn", std::to_string(cudnnGetVersion())}}};
}

const bool added = add_variant("cudnn", cudnn<float, CUDNN_DATA_FLOAT>,
                               cudnn<Half, CUDNN_DATA_HALF>, cudnn<BFloat16, CUDNN_DATA_BFLOAT16>);

const bool versioned = add_library("cudnn", [] { return std::to_string(cudnnGetVersion()); });

}  // namespace
}  // namespace kerngauge::softmax
