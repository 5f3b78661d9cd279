#include <fmt/format.h>
#include <imgui.h>
#include <malloc.h>

#include <random>
#include <sstream>

#include "app/application/force_editor.hpp"
#include "app/classroom/ui/window_classroom.hpp"
#include "app/runner/execution_names.hpp"
#include "sim/base/platform.hpp"
#include "sim/base/text.hpp"
#include "sim/outputs/series_index.hpp"
#include "sim/scenes/save.hpp"
#include "sim/scenes/scene_toml.hpp"
#include "tests/stress/injection.hpp"
#include "tests/stress/live_application.hpp"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

#ifdef __SANITIZE_ADDRESS__
// Unloading Mesa would leave its own tables looking like leaks.
extern "C" int dlclose(void* /*library*/) {
  return 0;
}
#endif

namespace motes::test {
namespace {

// A user who acts at random. The seed fixes the actions; the clock still decides which of them meet a running
// step.
class RandomUser {
 public:
  RandomUser(LiveApplication& live, std::uint64_t seed) : live_(&live), random_(seed) {}

  int lessons_started = 0;

  void act() {
    using Action = void (RandomUser::*)();
    constexpr std::array<Action, 21> actions{
        &RandomUser::scene,     &RandomUser::count,    &RandomUser::count,       &RandomUser::execution,
        &RandomUser::execution, &RandomUser::resize,   &RandomUser::sweep,       &RandomUser::cancel,
        &RandomUser::record,    &RandomUser::key,      &RandomUser::key,         &RandomUser::click,
        &RandomUser::drag,      &RandomUser::files,    &RandomUser::lesson,      &RandomUser::race,
        &RandomUser::rewind,    &RandomUser::use_tool, &RandomUser::play_series, &RandomUser::drop_mesh,
        &RandomUser::force_law};
    (this->*one_of(actions))();
    // Now and then two actions fall into one frame.
    if (below(4) > 0) frame();
  }

  // Whether a random rewind finds a state, or a random race gets going, depends on the clock. These wait for
  // it.
  void rewind_and_race() {
    Application& app = live_->app;
    app.viewport.controls.options.rewind = true;
    live_->until([&] { return app.runner.rewind_status().times.size() >= 2; });
    rewind();
    frame();
    race();
    live_->until([&] { return app.split_screen.race() != nullptr; });
  }

  void cancel() {
    live_->app.experiments.cancel();
    live_->app.recording.stop();
    press(ImGuiKey_Escape);
  }

 private:
  int below(int end) { return static_cast<int>(random_() % static_cast<unsigned>(end)); }

  template <class List>
  typename List::value_type one_of(const List& list) {
    return *std::next(list.begin(), below(static_cast<int>(list.size())));
  }

  [[nodiscard]] std::int64_t most() const {
    return live_->app.runner.requested().execution.on_gpu() ? 300'000 : 6'000;
  }

  void frame() {
    if (const SimulationConfig& wanted = live_->app.runner.requested();
        wanted.count > most() && !wanted.scene->has_fixed_count())
      live_->change([&](SimulationConfig& config) { config.count = most(); });
    live_->frame();
    gl::check("a frame");
    // The application recovers from errors, so only its notices show them.
    std::istringstream notices(live_->notice());
    for (std::string line; std::getline(notices, line);) {
      // A saved file of a few bodies opens without softening, and they may really collide.
      if (line.find("cannot be followed through a collision") != std::string::npos) continue;
      for (const char* const sign : {"OpenGL", "CUDA error", "Not changed", "stopped"})
        ASSERT_EQ(line.find(sign), std::string::npos) << line;
    }
  }

  void press(ImGuiKey key) {
    for (const bool down : {true, false}) ImGui::GetIO().AddKeyEvent(key, down);
    frame();
  }

  void scene() {
    live_->app.runner.request(
        make_config(one_of(scenes_), 1 + below(2000), live_->app.runner.requested().execution));
  }

  void count() {
    const auto count = std::llround(std::pow(static_cast<double>(most()), below(101) / 100.0));
    if (!live_->app.runner.requested().scene->has_fixed_count())
      live_->change([&](SimulationConfig& config) { config.count = count; });
  }

  void execution() {
    // Each GPU backend comes up twice as often as a CPU one.
    std::vector<Backend> backends;
    for (const Backend one : all_backends()) {
      const Machine& machine = live_->app.capabilities.machine;
      if (machine.has(one) && !machine.is_software(machine.on(one, {})))
        backends.insert(backends.end(), one->is_gpu ? 2 : 1, one);
    }
    const Backend backend = one_of(backends);
    const auto transfer = static_cast<Transfer>(below(transfer_names.size()));
    const auto precision = below(6) == 0 ? Precision::f64 : Precision::f32;
    const int block_size = 32 << below(5);
    live_->change([&](SimulationConfig& config) {
      config.execution.backend = backend;
      config.execution.transfer = transfer;
      config.execution.block_size = block_size;
      config.precision = precision;
    });
  }

  void resize() {
    const gl::Size size{1 + below(2) * below(500) + below(2) * 200, 1 + below(2) * below(300) + below(2) * 150};
    live_->surface.resize(size);
  }

  void sweep() {
    if (below(4) == 0)
      live_->app.experiments.start_sweep(
          {.backends = {}, .transfers = {}, .from = {}, .to = 500, .vary = {}, .seconds = 1});
  }

  void record() {
    live_->app.recording.start(
        {.format = below(12) == 0 ? Recording::Format::mp4 : static_cast<Recording::Format>(below(2)),
         .size = {1 + below(64), 1 + below(64)},
         .overlay = below(4) == 0,
         .seconds = 1});
  }

  void key() {
    press(one_of(std::array{ImGuiKey_G, ImGuiKey_Space, ImGuiKey_Space, ImGuiKey_R, ImGuiKey_Tab, ImGuiKey_T,
                            ImGuiKey_V, ImGuiKey_V, ImGuiKey_C, ImGuiKey_F, ImGuiKey_H, ImGuiKey_F1, ImGuiKey_1,
                            ImGuiKey_2, ImGuiKey_3, ImGuiKey_4, ImGuiKey_X, ImGuiKey_LeftArrow,
                            ImGuiKey_RightArrow}));
  }

  void click() {
    if (live_->overlay.widget_bounds().empty()) return;
    const auto [name, box] = one_of(live_->overlay.widget_bounds());
    // The slider reaches all the memory there is, and these start measurements of some seconds.
    if (name == "slider" || lower_case(name) == "roofline" ||
        lower_case(name).find("sweep") != std::string::npos)
      return;
    use_mouse({(box.x + box.z) / 2, (box.y + box.w) / 2}, 0, 0);
  }

  void drag() {
    const gl::Size size = live_->surface.size();
    use_mouse({0.45F * static_cast<float>(size.width), static_cast<float>(below(size.height))}, below(2),
              static_cast<float>(below(2) * below(20)));
    ImGui::GetIO().AddMouseWheelEvent(0, static_cast<float>(below(7) - 3));
  }

  void use_mouse(ImVec2 at, int button, float move) {
    ImGuiIO& io = ImGui::GetIO();
    io.AddMousePosEvent(at.x, at.y);
    io.AddMouseButtonEvent(button, true);
    frame();
    io.AddMousePosEvent(at.x, at.y + move);
    io.AddMouseButtonEvent(button, false);
  }

  // Other actions then meet a lesson that is open or measuring, until one of them presses Escape.
  void lesson() {
#ifdef MOTES_CLASSROOM
    Lecture& lecture = dynamic_cast<ui::WindowClassroom&>(*live_->app.classroom).lecture;
    const Lesson chosen = one_of(lecture.lessons());
    if (lecture.is_open()) {
      press(one_of(std::array{ImGuiKey_PageUp, ImGuiKey_Escape}));
      lecture.close();
    } else if (chosen.in_child == nullptr) {  // this program cannot be a lesson's second process
      lecture.open(chosen.name);
      press(ImGuiKey_PageDown);
      ++lessons_started;
      if (below(3) > 0) press(ImGuiKey_Escape);
      if (below(3) > 0) lecture.close();
    }
#endif
  }

  // Other actions then meet a race that is starting or running.
  void race() {
    Application& app = live_->app;
    if (app.split_screen.on()) {
      app.split_screen.stop();
      return;
    }
    const auto side = [&] {
      const ExecutionConfig& base = app.runner.requested().execution;
      return named_execution(one_of(std::array{"cpu", "slow", "fast", "pinned", "round-trip"}),
                             app.capabilities, base)
          .value_or(base);
    };
    app.split_screen.start({side(), side()});
    for (int frames = below(8); frames > 0; --frames) frame();
  }

  void rewind() {
    const std::vector<double>& times = live_->app.runner.rewind_status().times;
    live_->app.runner.rewind_to(times.empty() ? 0 : one_of(times));
    if (below(2) == 0) live_->app.runner.set_paused(false);
  }

  void use_tool() {
    if (below(3) == 0) live_->app.viewport.controls.drop(static_cast<LooseSolid>(below(3)), live_->app.runner);
    press(one_of(std::array{ImGuiKey_5, ImGuiKey_6, ImGuiKey_7, ImGuiKey_8}));
    drag();
  }

  void files() {
    const char* const name = one_of(std::array{"a.motes", "a.toml", "a.csv", "a.vtu", "a.hdf5"});
    below(2) == 0 ? live_->app.documents.save(name) : live_->app.documents.open(name);
  }

  void play_series() {
    const char* const format = one_of(std::array{"motes", "ply"});
    const SimulationConfig config = make_config(one_of(scenes_), 1 + below(300), execution_of(Backend::cpu));
    Simulation simulation(config);
    SeriesIndex index;
    if (!config.scene->has_fixed_count()) index.scene = scene_to_toml_without_bodies(config, {});
    // Under new names, since the last series may still be playing.
    for (int k = 0; k < 3; ++k, simulation.step()) {
      index.members.push_back({fmt::format("s{}.{}", ++files_saved_, format), simulation.time()});
      save(index.members.back().path, simulation);
    }
    write_file("s.series", series_index_to_json(index));
    live_->app.documents.open("s.series");
    for (int frames = below(8); frames > 0; --frames) frame();
  }

  void drop_mesh() {
    write_file("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
    live_->app.documents.open("a.obj");
  }

  void force_law() {
    SimulationRunner& runner = live_->app.runner;
    ForceEditor editor;
    editor.follow(runner.requested());
    editor.text = one_of(force_presets(runner.requested())).text;
    editor.apply(runner);
  }

  int files_saved_ = 0;
  LiveApplication* live_;
  std::mt19937_64 random_;
  std::vector<ScenePointer> scenes_ = builtin_scenes();
};

struct Resources {
  double host_bytes = 0;
  double device_bytes = 0;
  int opengl_objects = 0;
  int buffers = 0;
};

// In the same state each time.
Resources resources_at_rest(LiveApplication& live, RandomUser& user, Backend backend) {
  live.app.tour.note_input(now_ms());
  live.app.holder.set_on(false);
  live.app.documents.cancel();
  for (int layers = 0; layers < 4; ++layers) user.cancel();
  live.surface.resize({320, 200});
  live.app.viewport.controls.options = {.style = {},
                                        .rewind = false};  // how much it holds depends on the clock
  for (const char* const scene : {"dam-break", "tidal"}) {
    live.app.runner.request(scene_config(scene, 500, backend));
    live.app.runner.set_paused(false);
    live.play_on();
  }
  Resources now;
  now.buffers = static_cast<int>(live_buffers());
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  now.host_bytes = static_cast<double>(__sanitizer_get_current_allocated_bytes());
#else
  now.host_bytes = static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd);
#endif
  if (backend == Backend::gpu) now.device_bytes = -Backend::gpu->open(0)->free_memory().value();
  for (GLuint name = 1; name < 300'000; ++name)
    now.opengl_objects += glIsBuffer(name) + glIsTexture(name) + glIsFramebuffer(name) + glIsProgram(name) +
                          glIsVertexArray(name);
  return now;
}

class RandomActions : public WithApplication {
 protected:
  RandomActions() { std::filesystem::current_path(scratch_.folder()); }
  ~RandomActions() override {
    std::error_code gone;
    std::filesystem::current_path(before_, gone);
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
  Scratch scratch_;
};
ON_FAST_BACKENDS(RandomActions);

TEST_P(RandomActions, BringNoCrashHangErrorOrGrowth) {
  const std::int64_t actions = parse_count(platform::environment("MOTES_TEST_ACTIONS").value_or("300"));
  Application::Options options;
#ifdef MOTES_CLASSROOM
  options.make_classroom = ui::WindowClassroom::factory("motes");
#endif
  LiveApplication& live = start(scene_config("tidal", 1000, GetParam()), {}, {480, 320}, options);
  RandomUser user(
      live, static_cast<std::uint64_t>(parse_count(platform::environment("MOTES_TEST_SEED").value_or("1"))));
  std::vector<Resources> held;
  for (int half = 0; half < 2; ++half) {
    user.rewind_and_race();
    for (std::int64_t k = 0; k < actions / 2; ++k) {
      user.act();
      ASSERT_FALSE(HasFailure()) << "at action " << half * (actions / 2) + k;
    }
    const Resources& now = held.emplace_back(resources_at_rest(live, user, GetParam()));
    std::cout << format_bytes(now.host_bytes) << " on the host, "
              << format_bytes(now.device_bytes - held[0].device_bytes) << " more on the GPU, "
              << now.opengl_objects << " OpenGL objects, " << now.buffers << " buffers\n";
  }
  // The first half fills the driver's caches, though a short one may leave a few shaders to the second.
  EXPECT_LT(held[1].host_bytes - held[0].host_bytes, 32e6);
  EXPECT_LT(held[1].device_bytes - held[0].device_bytes, 64e6);
  EXPECT_LT(held[1].opengl_objects - held[0].opengl_objects, 60);
  // Small states would hide in those bytes, so buffers are counted too. What may differ is the snapshot that
  // the last file opened, the gallery and the accuracy check each refer to: at most three states of eight
  // arrays.
  EXPECT_LE(held[1].buffers - held[0].buffers, 24);
#ifdef MOTES_CLASSROOM
  EXPECT_TRUE(actions < 150 || user.lessons_started > 0);
#endif
}

TEST_P(RandomActions, WouldSeeOneLeakedState) {
  const std::size_t before = live_buffers();
  std::optional<State> state =
      Simulation(scene_config("plummer", 1, GetParam())).state().copy_to(GetParam()->open(0)->memory());
  EXPECT_EQ(live_buffers(), before + 7);
  state.reset();
  EXPECT_EQ(live_buffers(), before);
}

}  // namespace
}  // namespace motes::test
