// A call, from its arguments to its result. When it has been made before with such arguments, and
// they are on the device, no Python code runs here.
#include "DLPack.h"
#include "Program.h"

#include <algorithm>

namespace sarek::python {
namespace {

/// The attributes of the package's `Specialisations` and `Specialisation`.
struct Names {
  nb::handle known = intern("known"), guards = intern("guards"), captured = intern("captured"),
             capturedKey = intern("captured_key"), written = intern("written"),
             needsDense = intern("needs_dense"), programs = intern("programs"),
             outputs = intern("outputs"), assemble = intern("assemble");
};

const Names &names() {
  static const Names instance;
  return instance;
}

nb::object lookUp(nb::handle dictionary, nb::handle key) {
  PyObject *value = PyDict_GetItemWithError(dictionary.ptr(), key.ptr());
  if (!value && PyErr_Occurred())
    throw nb::python_error();
  return nb::borrow(value);
}

/// `Guard.holds`, with the usual cases done here.
bool holds(nb::handle guard) {
  PyObject *owner = PyTuple_GET_ITEM(guard.ptr(), 0), *key = PyTuple_GET_ITEM(guard.ptr(), 1),
           *value = PyTuple_GET_ITEM(guard.ptr(), 2);
  if (key != Py_None) {
    if (PyCell_Check(owner))
      return PyCell_GET(owner) == value;
    nb::object present = PyDict_Check(owner) ? lookUp(owner, key) : nb::getattr(owner, key, {});
    if (value == (present ? present.ptr() : Py_Ellipsis))
      return true;
  }
  return nb::cast<bool>(guard.attr("holds")());
}

bool isCurrent(nb::handle specialisation) {
  for (nb::handle guard : nb::borrow<nb::tuple>(specialisation.attr(names().guards)))
    if (!holds(guard))
      return false;
  return true;
}

/// Returns false, and adds nothing, if an array has changed its type in place.
bool addCaptured(nb::handle specialisation, Arguments &arguments) {
  auto captured = nb::borrow<nb::tuple>(specialisation.attr(names().captured));
  if (captured.empty())
    return true;
  size_t leaves = arguments.leaves.size(), arrays = arguments.arrays.size();
  for (nb::handle value : captured)
    arguments.add(value);
  if (arguments.takeKey().equal(specialisation.attr(names().capturedKey)))
    return true;
  arguments.leaves.resize(leaves);
  arguments.arrays.resize(arrays);
  return false;
}

/// None means that the arguments have to be taken apart again.
nb::object specialise(nb::handle table, const nb::tuple &key, Arguments &arguments) {
  nb::object found = lookUp(table.attr(names().known), key);
  if (found && isCurrent(found) && addCaptured(found, arguments))
    return found;
  nb::object made = table.attr("specialise")(key);
  if (!made.is_none() && !addCaptured(made, arguments))
    throw nb::value_error("an array that the function uses changed while it was being compiled");
  return made;
}

Device &chooseDevice(const std::vector<Array> &arrays) {
  Device *chosen = nullptr;
  for (const Array &array : arrays) {
    if (chosen && array.gpu && array.gpu != chosen) {
      std::string message =
          std::string("one call has arrays on both ") + sarekDeviceName(chosen->handle) + " and " +
          sarekDeviceName(array.gpu->handle) + "; move one with sk.array(x, device=...)";
      throw nb::value_error(message.c_str());
    }
    chosen = chosen ? chosen : array.gpu;
  }
  return chosen ? *chosen : Device::current();
}

/// Positions among a call's arrays.
using Positions = std::vector<size_t>;

nb::object toSet(const Positions &positions) {
  nb::list list;
  for (size_t position : positions)
    list.append(position);
  return nb::frozenset(list);
}

/// The written arrays that may share memory with another, and those others.
Positions findOverlaps(const std::vector<Array> &arrays, const nb::tuple &written) {
  Positions overlapping;
  for (nb::handle item : written) {
    auto position = nb::cast<size_t>(item);
    for (size_t other = 0; other < arrays.size(); ++other)
      if (other != position && arrays.at(position).mayOverlap(arrays[other]))
        overlapping.insert(overlapping.end(), {position, other});
  }
  return overlapping;
}

/// Replaces the arrays that the program cannot use where they are with copies. Returns what copies
/// the written ones back, if anything was replaced.
nb::object stage(std::vector<Array> &arrays, const nb::tuple &written, Device &device,
                 bool needsDense) {
  Positions misplaced;
  for (size_t position = 0; position < arrays.size(); ++position) {
    const Array &array = arrays[position];
    if (!array.isOn(device.kind) || !array.isAddressable() || (needsDense && !array.isDense()))
      misplaced.push_back(position);
  }
  if (misplaced.empty())
    return {};

  nb::list originals;
  for (const Array &array : arrays)
    originals.append(Array(array).toPython());
  nb::object staging = hooks().stage(originals, toSet(misplaced), written,
                                     nb::cast(&device, nb::rv_policy::reference), needsDense);
  for (auto [position, copy] : nb::dict(staging.attr("copies")))
    arrays[nb::cast<size_t>(position)] = nb::cast<const Array &>(copy);
  return staging.attr("copy_back");
}

/// Finds the arrays that were dense before they were staged, and are no longer.
Positions markStrided(Arguments &arguments) {
  Positions strided;
  for (Arguments::Leaf &leaf : arguments.leaves)
    if (leaf.isDense && !arguments.arrays[leaf.array].isDense()) {
      leaf.isDense = false;
      strided.push_back(leaf.array);
    }
  return strided;
}

nb::object run(nb::object specialisation, Device &device, const Arguments &arguments) {
  nb::object deviceObject = nb::cast(&device, nb::rv_policy::reference);
  while (true) {
    nb::object program = lookUp(specialisation.attr(names().programs), deviceObject);
    if (!program)
      program = specialisation.attr("compile")(deviceObject);
    nb::tuple results;
    auto outputs = nb::borrow<nb::tuple>(specialisation.attr(names().outputs));
    if (SarekError *error = nb::inst_ptr<Program>(program)->run(arguments, outputs, results)) {
      specialisation = specialisation.attr("after_failure")(exceptionFor(error));
      continue;
    }
    nb::object assemble = specialisation.attr(names().assemble);
    if (assemble.is_none())
      return results.empty() ? nb::none() : nb::object(results[0]);
    return assemble(results);
  }
}

nb::object callWith(nb::object specialisation, Arguments &arguments) {
  Device &device = chooseDevice(arguments.arrays);
  auto written = nb::borrow<nb::tuple>(specialisation.attr(names().written));
  Positions overlapping = findOverlaps(arguments.arrays, written);

  bool needsDense = specialisation.attr(names().needsDense).is(Py_True);
  nb::object copyBack = stage(arguments.arrays, written, device, needsDense);
  Positions strided = copyBack ? markStrided(arguments) : Positions();
  if (needsDense)
    for (Arguments::Leaf &leaf : arguments.leaves)
      leaf.isDense = leaf.array >= 0;
  if (!overlapping.empty() || !strided.empty())
    specialisation = specialisation.attr("adapted")(toSet(overlapping), toSet(strided));

  nb::object result = run(std::move(specialisation), device, arguments);
  if (copyBack)
    copyBack();
  return result;
}

} // namespace

nb::object call(nb::handle table, const nb::tuple &positional, const nb::dict &keywords,
                const nb::tuple &sizes) {
  nb::object result;
  while (!result.is_valid()) {
    Arguments arguments;
    arguments.addCall(table, positional, keywords);
    for (nb::handle size : sizes)
      arguments.addSize(size);
    nb::object specialisation = specialise(table, arguments.takeKey(), arguments);
    if (specialisation.is_none())
      continue;
    try {
      result = callWith(std::move(specialisation), arguments);
    } catch (const nb::python_error &) {
      // An interrupted run may have left work queued.
      arguments.orderBeforeProducers();
      throw;
    }
    arguments.orderBeforeProducers();
  }
  returnFinishedImports();
  return result;
}

} // namespace sarek::python
