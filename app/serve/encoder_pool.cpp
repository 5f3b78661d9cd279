#include "app/serve/encoder_pool.hpp"

#include <algorithm>

namespace motes::serve {

EncoderPool::EncoderPool(Broadcast& broadcast, int threads) : broadcast_(&broadcast) {
  try {
    for (int k = 0; k < threads; ++k) threads_.emplace_back([this] { work(); });
  } catch (...) {
    stop();
    throw;
  }
}

void EncoderPool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  submitted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void EncoderPool::submit(std::shared_ptr<const PixelView> pixels, Picture picture) {
  const std::scoped_lock lock(mutex_);
  const auto same = std::ranges::find(jobs_, picture.level, [](const Job& job) { return job.picture.level; });
  (same != jobs_.end() ? *same : jobs_.emplace_back()) = Job{std::move(pixels), std::move(picture)};
  submitted_.notify_one();
}

void EncoderPool::wait_until_idle() {
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return jobs_.empty() && running_ == 0; });
}

void EncoderPool::check() {
  const std::scoped_lock lock(mutex_);
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void EncoderPool::work() {
  std::optional<JpegEncoder> encoder;
  std::unique_lock lock(mutex_);
  while (true) {
    submitted_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    Job job = std::move(jobs_.front());
    jobs_.pop_front();
    ++running_;
    lock.unlock();
    std::exception_ptr error;
    try {
      const double begin_ms = now_ms();
      if (!encoder) encoder.emplace();
      job.picture.jpeg = encoder->encode(*job.pixels, quality_levels.at(job.picture.level));
      job.picture.encode_ms = now_ms() - begin_ms;
      broadcast_->publish(std::move(job.picture));
    } catch (...) {
      error = std::current_exception();
    }
    job.pixels.reset();
    lock.lock();
    if (error) error_ = error;
    --running_;
    finished_.notify_all();
  }
}

}  // namespace motes::serve
