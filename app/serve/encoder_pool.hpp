#pragma once

#include <thread>

#include "app/serve/broadcast.hpp"

namespace motes::serve {

// Encodes pictures on its own threads, and publishes them.
class EncoderPool {
 public:
  EncoderPool(Broadcast& broadcast, int threads);
  ~EncoderPool() { stop(); }
  EncoderPool(const EncoderPool&) = delete;
  EncoderPool& operator=(const EncoderPool&) = delete;

  // It replaces a picture of the same level that is still waiting for a thread.
  void submit(std::shared_ptr<const PixelView> pixels, Picture picture);
  void wait_until_idle();

  // Rethrows a thread's error, once.
  void check();

 private:
  struct Job {
    std::shared_ptr<const PixelView> pixels;
    Picture picture;
  };

  void work();
  void stop();

  Broadcast* broadcast_;
  std::mutex mutex_;
  std::condition_variable submitted_;
  std::condition_variable finished_;
  std::deque<Job> jobs_;
  int running_ = 0;
  bool stopping_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> threads_;
};

}  // namespace motes::serve
