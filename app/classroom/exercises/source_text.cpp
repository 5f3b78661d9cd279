#include "app/classroom/exercises/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace motes::exercises {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

std::size_t token_length(std::string_view rest) {
  const auto through = [&](std::string_view end) {
    return std::min(rest.find(end, 2), rest.size() - end.size()) + end.size();
  };
  if (rest.starts_with("//")) return through("\n");
  if (rest.starts_with("/*")) return through("*/");
  std::size_t length = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n')
      length += rest[length] == '\\' ? 2 : 1;
    return std::min(length + 1, rest.size());
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(rest[0])) != 0;
  while (is_word_character(rest[0]) && length < rest.size() &&
         (is_word_character(rest[length]) || (is_number && rest[length] == '\'')))
    ++length;
  return length;
}

struct UnsupportedConstruct {
  std::vector<std::string_view> words;
  std::string_view name;
  std::string_view advice;
};

const std::vector<UnsupportedConstruct>& unsupported_constructs() {
  static const auto constructs = [] {
    std::vector<UnsupportedConstruct> all;
    const auto add = [&](std::initializer_list<std::vector<std::string_view>> spellings, std::string_view name,
                         std::string_view advice) {
      for (const auto& words : spellings) all.push_back({words, name, advice});
    };
    add({{"asm"}, {"__asm"}, {"__asm__"}}, "Inline PTX", "Use an intrinsic, such as rsqrtf.");
    add({{"cooperative_groups"}}, "Cooperative groups", "Use __syncthreads() and the __shfl_*_sync functions.");
    add({{"thrust"},
         {"cub", ":"},
         {"cub", "/"},
         {"cublas_v2"},
         {"curand"},
         {"curand_kernel"},
         {"cufft"},
         {"cuda", ":"},
         {"<", "cuda", "/"},
         {"helper_math"},
         {"helper_cuda"}},
        "Libraries such as Thrust, CUB, cuRAND and libcu++", "Write that part yourself.");
    add({{"cuda_fp16"}, {"cuda_bf16"}, {"__half"}, {"__half2"}, {"__float2half"}, {"__nv_bfloat16"}},
        "Half precision", "Use float, which the tolerance needs anyway.");
    add({{"wmma"}, {"<", "mma", "."}}, "Tensor cores", "Use ordinary arithmetic.");
    add({{"cudaTextureObject_t"}, {"tex1Dfetch"}, {"texture", "<"}}, "Textures", "Use __ldg.");
    add({{"cuda_pipeline"}, {"cuda_pipeline_primitives"}, {"__pipeline_memcpy_async"}}, "Asynchronous copies",
        "Copy by assignment.");
    add({{"clock64"}}, "The GPU's clock", "Motes times the kernel for you.");
    add({{"__shfl"}, {"__shfl_down"}, {"__shfl_up"}, {"__shfl_xor"}, {"__ballot"}, {"__any"}, {"__all"}},
        "Warp functions without _sync", "Current GPUs lack them too: write __shfl_down_sync(0xffffffff, ...).");
    add({{"<", "<", "<"},
         {"cudaMalloc"},
         {"cudaMallocManaged"},
         {"cudaMemcpy"},
         {"cudaError_t"},
         {"cudaDeviceSynchronize"}},
        "Kernel launches and calls to the CUDA runtime",
        "Keep only the kernel and its helpers: Motes allocates the arrays and launches it.");
    return all;
  }();
  return constructs;
}

Failure cannot_emulate(int line, std::string_view name, std::string_view advice) {
  return {Failure::Kind::compile, line,
          fmt::format("{} cannot be emulated on the CPU, so this kernel cannot be checked. {}", name, advice)};
}

}  // namespace

SourceText::SourceText(std::string_view text) : text_(text) {
  for (int line = 1; !text.empty();) {
    const std::string_view token = text.substr(0, token_length(text));
    const bool is_comment = token.starts_with("//") || token.starts_with("/*");
    if (!is_comment && std::isspace(static_cast<unsigned char>(token[0])) == 0 && token != "\\")
      tokens_.push_back({token, line});
    line += static_cast<int>(std::ranges::count(token, '\n'));
    text.remove_prefix(token.size());
  }
}

std::string_view SourceText::word(std::size_t index) const {
  return index < tokens_.size() ? tokens_[index].text : "";
}

int SourceText::line_of(const std::vector<std::string_view>& words, int from) const {
  const auto start = std::ranges::lower_bound(tokens_, from, {}, &Token::line);
  const auto found = std::ranges::search(start, tokens_.end(), words.begin(), words.end(), {}, &Token::text);
  return found.empty() ? 0 : found.front().line;
}

int SourceText::line_that_writes(std::string_view array) const {
  int line = 0;
  for (std::size_t i = 2; i < tokens_.size(); ++i) {
    if (word(i) != array) continue;
    std::size_t next = i + 1;
    for (int depth = 0; next < tokens_.size() && (depth > 0 || word(next) == "["); ++next)
      depth += static_cast<int>(word(next) == "[") - static_cast<int>(word(next) == "]");
    const bool is_element = next > i + 1 || word(i - 1) == "*";
    const bool assigns =
        (word(next) == "=") != (word(next + 1) == "=") || (word(next) == "+" && word(next + 1) == "+");
    const bool is_atomic = word(word(i - 1) == "&" ? i - 3 : i - 2).starts_with("atomic");
    if ((is_element && assigns) || is_atomic) line = tokens_[i].line;
  }
  return line;
}

bool SourceText::has_unclosed_brace() const {
  return std::ranges::count(tokens_, "{", &Token::text) > std::ranges::count(tokens_, "}", &Token::text);
}

std::optional<Failure> SourceText::find_unsupported(int line) const {
  std::optional<Failure> first;
  for (const UnsupportedConstruct& construct : unsupported_constructs()) {
    if (line > 0 && line_of(construct.words, line) == line)
      return cannot_emulate(line, construct.name, construct.advice);
    const int found = line_of(construct.words);
    if (found > 0 && (line == 0 || found < line) && (!first || found < first->line))
      first = cannot_emulate(found, construct.name, construct.advice);
  }
  return first;
}

// A declarator's name is its last word outside all brackets, other than an attribute's.
SourceText::Declaration SourceText::declaration_at(std::size_t index) const {
  Declaration declaration;
  while (index > 0 && tokens_[index - 1].line == tokens_[index].line && is_word_character(word(index - 1)[0]))
    --index;
  std::string_view name;
  int depth = 0;
  int angles = 0;
  for (; index < tokens_.size(); ++index) {
    const std::string_view token = word(index);
    if (token == "(" || token == "[" || token == "{") ++depth;
    if (token == ")" || token == "]" || token == "}") --depth;
    if (depth != 0) continue;
    angles += static_cast<int>(token == "<") - static_cast<int>(token == ">");
    if (angles != 0) continue;
    declaration.is_static |= token == "static";
    declaration.is_extern |= token == "extern";
    declaration.is_initialised |= token == "=";
    if (is_word_character(token[0]) && word(index + 1) != "(") name = token;
    if (token == "," || token == ";") declaration.names.push_back(name);
    if (token == ";") break;
  }
  declaration.end = index;
  return declaration;
}

SourceText::Rewritten SourceText::for_emulation() const {
  std::string text;
  std::size_t copied = 0;
  const auto replace = [&](std::string_view token, std::string_view replacement) {
    const std::size_t offset = token.data() - text_.data();
    text.append(text_, copied, offset - copied).append(replacement);
    copied = offset + token.size();
  };
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    if (word(i) == "return" && word(i + 1) == ";") {
      replace(word(i), "{ ::motes_harness::note_return(); return");
      replace(word(i + 1), "; }");
    }
    if (word(i) != "__shared__") continue;
    const int line = tokens_[i].line;
    const Declaration declaration = declaration_at(i);
    if (declaration.is_extern)
      return {"", cannot_emulate(line, "Dynamic shared memory (extern __shared__)",
                                 "Give the array a fixed size, as in __shared__ float tile[block_size].")};
    if (declaration.end == tokens_.size()) break;  // the compiler will object
    if (declaration.is_initialised && tokens_[declaration.end].line == line)
      return {"", Failure{Failure::Kind::compile, line,
                          "A __shared__ variable cannot have an initialiser. Let a thread assign to it, then "
                          "call __syncthreads()."}};
    replace(word(i), declaration.is_static ? "          " : "static    ");  // the columns stay as they were
    std::string declared = ";";
    for (const std::string_view name : declaration.names)
      declared += fmt::format(
          " [[gnu::used]] static constexpr auto motes_shared_{0} = &::motes_harness::shared<&{0}>;", name);
    replace(word(declaration.end), declared);
    i = declaration.end;
  }
  return {text.append(text_, copied), std::nullopt};
}

}  // namespace motes::exercises
