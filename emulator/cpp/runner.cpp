// The process that plays the device. Its standard input is a socket to the host, and its standard output is the file
// that holds device memory. Each request is a text that ends in a zero byte, and gets one reply:
//
//   map ADDRESS SIZE OFFSET                          maps part of the file
//   unmap ADDRESS SIZE
//   load PATH                                        replies with a module
//   find MODULE NAME                                 replies with a kernel
//   constant MODULE ADDRESS NAME                     makes launches copy a variable from there; replies with its size
//   launch KERNEL X Y Z X Y Z RESIDENT SHARED SEED ARGUMENT...
//                                                    replies with what it counted, when the last block ends
//
// The main thread is always reading, even during a launch, so the process ends as soon as the host does.

#include <dlfcn.h>
#include <memory>
#include <sstream>
#include <string>
#include <thread>

// The blocks' OS threads, which live from launch to launch.
class Grid {
public:
  void start(std::shared_ptr<const Launch> next) {
    waiting_room.open(next->resident);
    try {
      for (; workers < next->resident; workers++) std::thread(&Grid::work, this, workers, launches).detach();
    } catch (const std::system_error &error) {
      fault(LAUNCH_OUT_OF_RESOURCES, "cannot start a block: %s; lower BEND_EMULATOR_BLOCKS", error.what());
    }
    {
      std::lock_guard lock(mutex);
      launch = std::move(next);
      launches++;
    }
    started.notify_all();
  }

private:
  [[noreturn]] void work(unsigned index, Word seen) {
    catch_faults();
    Block::current = new Block;
    for (;;) {
      std::shared_ptr<const Launch> launch = await_launch(seen);
      if (index >= launch->resident) continue;
      for (Word block = index; block < volume(launch->blocks); block += launch->resident)
        Block::current->run(*launch, block);
      if (waiting_room.leave()) reply(SUCCESS, launch->counts().c_str());
    }
  }

  std::shared_ptr<const Launch> await_launch(Word &seen) {
    std::unique_lock lock(mutex);
    started.wait(lock, [&] { return launches != seen; });
    seen = launches;
    return launch;
  }

  std::mutex mutex;
  std::condition_variable started;
  std::shared_ptr<const Launch> launch;
  Word launches = 0;
  unsigned workers = 0;
};

class Server {
public:
  explicit Server(int memory) : memory(memory) {}

  void serve(const char *text) {
    request = std::istringstream(text);
    std::string verb;
    request >> verb;
    if (verb == "map") return map();
    if (verb == "unmap") return unmap();
    if (verb == "load") return load();
    if (verb == "find") return find();
    if (verb == "constant") return constant();
    if (verb == "launch") return launch();
    reply(INVALID_VALUE, "unknown request");
  }

private:
  void map() {
    void *address = pointer();
    Word size = number(), offset = number();
    void *mapped = mmap(address, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, offset);
    if (mapped == address) return reply(SUCCESS, "");
    if (mapped == MAP_FAILED) return reply(OUT_OF_MEMORY, strerror(errno));
    munmap(mapped, size);
    reply(OUT_OF_MEMORY, "the emulator's device addresses are taken");
  }

  void unmap() {
    void *address = pointer();
    munmap(address, number());
    reply(SUCCESS, "");
  }

  void load() { reply_with_handle(dlopen(rest().c_str(), RTLD_NOW), INVALID_IMAGE); }

  void find() {
    void *module = pointer();
    reply_with_handle(dlsym(module, ("emulator_kernel_" + rest()).c_str()), NOT_FOUND);
  }

  void constant() {
    void *module = pointer(), *from = pointer(), *variable = dlsym(module, rest().c_str());
    Dl_info place;
    ElfW(Sym) *symbol = nullptr;
    if (!variable || !dladdr1(variable, &place, reinterpret_cast<void **>(&symbol), RTLD_DL_SYMENT) || !symbol)
      return reply(NOT_FOUND, "the module has no such constant");
    constants.push_back({variable, from, symbol->st_size});
    reply(SUCCESS, std::to_string(symbol->st_size).c_str());
  }

  void launch() {
    for (const Constant &constant : constants) memcpy(constant.variable, constant.from, constant.size);
    auto launch = std::make_shared<Launch>();
    launch->kernel = static_cast<const emulator::Kernel *>(pointer());
    for (dim3 *shape : {&launch->blocks, &launch->threads}) request >> shape->x >> shape->y >> shape->z;
    request >> launch->resident >> launch->shared_bytes >> launch->seed;
    for (Word argument; request >> argument;) launch->arguments.push_back(argument);
    if (launch->arguments.size() == launch->kernel->parameters) return grid.start(launch);
    reply(INVALID_VALUE, ("the kernel takes " + std::to_string(launch->kernel->parameters) + " arguments").c_str());
  }

  static void reply_with_handle(void *handle, Status failure) {
    if (!handle) return reply(failure, dlerror());
    reply(SUCCESS, std::to_string(Word(handle)).c_str());
  }

  Word number() {
    Word value = 0;
    request >> value;
    return value;
  }

  void *pointer() { return reinterpret_cast<void *>(number()); }

  std::string rest() {
    std::string text;
    std::getline(request >> std::ws, text, '\0');
    return text;
  }

  struct Constant {
    void *variable, *from;
    size_t size;
  };

  std::vector<Constant> constants;
  int memory;
  std::istringstream request;
  Grid grid;
};

int main() {
  Server server(dup(STDOUT_FILENO));
  // A kernel's printf goes to standard error.
  dup2(STDERR_FILENO, STDOUT_FILENO);
  setvbuf(stdout, nullptr, _IOLBF, 0);
  char *request = nullptr;
  size_t capacity = 0;
  while (getdelim(&request, &capacity, '\0', stdin) > 0) server.serve(request);
  _exit(0);
}
