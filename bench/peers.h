// What our kernels are compared with. A peer takes and leaves its data in the workload's layouts,
// so any repacking counts in its time, as it does in ours. Setting a primitive up does not.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "workload.h"

namespace uir::bench {

struct Peer {
  std::string name;
  std::function<void()> run;
};

using Buffers = std::span<float* const>;

// Every way that the library has to do the workload, perhaps none.
std::vector<Peer> openblas_peers(const Workload& workload, Buffers buffers);
std::vector<Peer> onednn_peers(const Workload& workload, Buffers buffers);

// These hold the library to one thread, and say which version and kernels it runs.
std::string start_openblas();
std::string start_onednn();

// In place if the pointers are equal. OpenBLAS has none, so its attention borrows this.
std::function<void()> onednn_softmax(int64_t rows, int64_t columns, float* from, float* to);

}  // namespace uir::bench
