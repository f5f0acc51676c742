#pragma once

#include <mpi.h>

#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "compute/comm/exchange.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Lets one thread at a time call MPI, as MPI_THREAD_SERIALIZED requires. No thread blocks inside MPI.
struct SerializedMpi {
  std::mutex mutex;

  bool complete(std::span<MPI_Request> requests) {
    const std::scoped_lock lock(mutex);
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  /// `bulky` operations need frequent calls for as long as they last.
  void wait(std::span<MPI_Request> requests, bool bulky) {
    for (const Stopwatch waiting; !complete(requests);) {
      if (waiting.seconds() < Exchange::polling_seconds) {
        std::this_thread::yield();
      } else if (bulky || waiting.seconds() < 0.1) {
        pause();
      } else {
        // A rank may wait minutes for another, whose cores it must not take.
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }
  }

  /// Starts one operation, and waits for it.
  void run(const std::function<void(MPI_Request*)>& start, bool bulky = true) {
    MPI_Request request = MPI_REQUEST_NULL;
    {
      const std::scoped_lock lock(mutex);
      start(&request);
    }
    wait({&request, 1}, bulky);
  }

  static void pause() { std::this_thread::sleep_for(std::chrono::microseconds(10)); }
};

/// MPI counts values with an int, so a longer message goes in pieces of this many.
inline constexpr std::size_t most_per_mpi_call = std::size_t{1} << 28U;

}  // namespace polyglow
