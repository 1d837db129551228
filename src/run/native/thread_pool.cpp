#include "run/native/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "support/interrupts.h"

namespace uir {
namespace {

// Loops often come microseconds apart, which is less than it takes to wake a sleeping thread.
template <typename Word>
void wait_for_change(const std::atomic<Word>& word, Word old) {
  constexpr int kTriesBeforeSleep = 200;
  for (int i = 0; i < kTriesBeforeSleep && word == old; ++i) std::this_thread::yield();
  word.wait(old);
}

class ThreadPool {
 public:
  ThreadPool() {
    const InterruptsHeld only_the_main_thread_takes_them;
    for (int i = 1, cores = usable_cores(); i < cores; ++i) {
      workers_.emplace_back([this] { serve(); });
    }
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() {
    loop_ = {};
    start_round();
    for (std::thread& worker : workers_) worker.join();
  }

  void run(int32_t trips, LoopBody body, void* context) {
    const std::lock_guard one_loop_at_a_time(mutex_);
    const int64_t batches = (std::ssize(workers_) + 1) * kBatchesPerThread;
    loop_ = {trips, std::max<int64_t>(trips / batches, 1), body, context};
    next_trip_ = 0;
    start_round();
    take_batches();
    for (uint32_t busy = busy_; busy != 0; busy = busy_) wait_for_change(busy_, busy);
  }

 private:
  // More than one, so that a thread which the system holds up leaves its share to the others.
  static constexpr int64_t kBatchesPerThread = 8;

  struct Loop {
    int64_t trips = 0;
    int64_t batch = 1;
    LoopBody body = nullptr;  // null tells the workers to leave
    void* context = nullptr;
  };

  void start_round() {
    busy_ = workers_.size();
    ++round_;
    round_.notify_all();
  }

  void serve() {
    for (uint32_t served = 0;; ++served) {
      wait_for_change(round_, served);
      if (loop_.body == nullptr) return;
      take_batches();
      if (--busy_ == 0) busy_.notify_one();
    }
  }

  void take_batches() {
    for (int64_t first = 0; (first = next_trip_.fetch_add(loop_.batch)) < loop_.trips;) {
      const int64_t end = std::min(first + loop_.batch, loop_.trips);
      for (int64_t i = first; i < end; ++i) loop_.body(static_cast<int32_t>(i), loop_.context);
    }
  }

  std::mutex mutex_;
  Loop loop_;
  std::atomic<int64_t> next_trip_ = 0;
  std::atomic<uint32_t> round_ = 0;
  std::atomic<uint32_t> busy_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace

// POSIX can count only the machine's cores, of which taskset or a container may allow a few.
int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

void parallel_for(int32_t trips, LoopBody body, void* context) {
  static ThreadPool pool;
  if (trips == 1) body(0, context);
  if (trips > 1) pool.run(trips, body, context);
}

}  // namespace uir
