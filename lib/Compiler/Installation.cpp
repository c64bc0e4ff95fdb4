#include "Compiler/Installation.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <link.h>

using namespace llvm;

static std::string findRoot() {
  Dl_info info;
  link_map *library = nullptr;
  dladdr1(reinterpret_cast<void *>(findRoot), &info, reinterpret_cast<void **>(&library),
          RTLD_DL_LINKMAP);
  // The loader has no name for the program itself.
  const char *file = library && *library->l_name ? library->l_name : "/proc/self/exe";
  SmallString<128> path;
  if (sys::fs::real_path(file, path))
    path = file;
  return sys::path::parent_path(sys::path::parent_path(path)).str();
}

// Found at load time: the loader's name may be relative to a folder that the program then leaves.
static const std::string root = findRoot();

const std::string &sarek::installationRoot() { return root; }

Expected<std::string> sarek::findLibdevice() {
  std::string own = root + "/share/sarek/libdevice.10.bc";
  if (sys::fs::exists(own))
    return own;

  // The wheel holds no copy, and depends on NVIDIA's package, which pip puts beside it.
  SmallVector<std::string> toolkits{root + "/../nvidia/cu13"};
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *folder = std::getenv(variable))
      toolkits.push_back(folder);
  toolkits.append({"/usr/local/cuda", "/usr/lib/cuda"});
  for (const std::string &toolkit : toolkits)
    if (std::string path = toolkit + "/nvvm/libdevice/libdevice.10.bc"; sys::fs::exists(path))
      return path;
  return createStringError("math on CUDA needs libdevice, which is neither at " + own +
                           " nor in a CUDA toolkit; install NVIDIA's package nvidia-nvvm beside "
                           "Sarek's wheel, or set CUDA_HOME");
}
