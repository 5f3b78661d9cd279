#include "app/classroom/exercises/exercise.hpp"

#include "sim/base/error.hpp"
#include "tests/support/fixtures.hpp"

namespace motes::exercises {
namespace {

TEST(Submission, NamesItsExerciseWhateverTheEditor) {
  const Submission file =
      parse_submission("a/Mine.CU", "\xEF\xBB\xBF// Ada\r\n//Motes  exercise :nbody \r\nx\r");
  EXPECT_EQ(file.exercise->function, "accelerate");
  EXPECT_EQ(file.language, Language::cuda);
  EXPECT_EQ(file.file_name, "Mine.CU");
  EXPECT_EQ(file.source, "// Ada\n//Motes  exercise :nbody \nx\n");
}

TEST(Submission, RefusalsNameTheCause) {
  const auto refusal = [](const char* file, const std::string& text) {
    return test::error_of<InputError>([&] { parse_submission(file, text); });
  };
  EXPECT_TRUE(test::contains(refusal("a.txt", "// motes exercise: nbody"), ".cu for CUDA"));
  EXPECT_TRUE(test::contains(refusal("a.cu", ""), "// motes exercise: NAME"));
  EXPECT_TRUE(test::contains(refusal("a.cu", "// motes exercise: nbodi"), "did you mean 'nbody'"));
  EXPECT_TRUE(test::contains(refusal("a.cu", std::string("/\0/\0", 4)), "UTF-8"));
  EXPECT_TRUE(test::contains(refusal("a.cu", std::string(1'000'001, ' ')), "too large"));
}

}  // namespace
}  // namespace motes::exercises
