// A product's three arrays on a CUDA device.
#pragma once

#include "devices/cuda/queue.hpp"
#include "kernels/products/product.hpp"

namespace kerngauge::products {

struct CudaArrays {
  CudaArrays(const Product& product, cuda::Queue& queue)
      : data(queue.allocate<std::byte>(product.data.bytes())),
        weights(queue.allocate<std::byte>(product.weights.bytes())),
        result(queue.allocate<std::byte>(product.result.bytes())) {}

  /// The steps around a library's call. `choice` is what the library chose to run.
  template <class Problem>
  Steps steps(const Job<Problem>& job, cuda::Queue& queue, const Action& launch,
              const std::string& choice) const {
    const Copy copy = [&queue](const std::byte* from, std::byte* to, std::size_t bytes) {
      queue.copy_bytes(from, to, bytes);
      queue.finish();
    };
    return {.upload =
                [job, copy, *this] {
                  job.input.data.write_to(data.get(), copy);
                  job.input.weights.write_to(weights.get(), copy);
                },
            .launch = launch,
            .download = [job, copy,
                         *this] { condense(job.problem.result, result.get(), job.output, copy); },
            .notes = {{"implementation", choice}}};
  }

  cuda::Buffer<std::byte> data, weights, result;
};

}  // namespace kerngauge::products
