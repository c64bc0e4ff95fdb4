#include "Conversion/ToLLVM/Accesses.h"

#include "Sarek/IR/BufferOps.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static constexpr LLVM::AtomicOrdering relaxed = LLVM::AtomicOrdering::monotonic;

static std::optional<LLVM::AtomicBinOp> instructionFor(memref::AtomicRMWOp update) {
  using Kind = arith::AtomicRMWKind;
  using Instruction = LLVM::AtomicBinOp;
  static constexpr std::pair<Kind, Instruction> table[] = {
      {Kind::addf, Instruction::fadd},   {Kind::addi, Instruction::add},
      {Kind::assign, Instruction::xchg}, {Kind::maxs, Instruction::max},
      {Kind::maxu, Instruction::umax},   {Kind::mins, Instruction::min},
      {Kind::minu, Instruction::umin},   {Kind::andi, Instruction::_and},
      {Kind::ori, Instruction::_or},     {Kind::xori, Instruction::_xor}};
  if (update.getType().isF16() || update.getType().isBF16())
    return std::nullopt;
  for (auto [kind, instruction] : table)
    if (kind == update.getKind())
      return instruction;
  return std::nullopt;
}

void sarek::expandAtomics(Operation *root) {
  root->walk([](memref::AtomicRMWOp update) {
    if (instructionFor(update))
      return;
    Emitter e(update);
    Value buffer = update.getMemref(), operand = update.getValue();
    Value guess = e.make<AtomicLoadOp>(update.getType(), buffer, update.getIndices());
    Values state = e.loopWhile(
        Values{guess, e.constant(1, e.getI1Type())}, [](Values now) { return now[1]; },
        [&](Values now) {
          Value desired =
              update.getKind() == arith::AtomicRMWKind::assign
                  ? operand
                  : arith::getReductionOp(update.getKind(), e, e.getLoc(), now[0], operand);
          Value found =
              e.make<AtomicCasOp>(update.getType(), now[0], desired, buffer, update.getIndices());
          return Values{found, e.toBits(found).ne(e.toBits(now[0]))};
        });
    update.replaceAllUsesWith(state[0]);
    update.erase();
  });
}

static Value addressOf(LLVMEmitter &e, Value buffer, ValueRange indices) {
  return e.advance(e.lowered(buffer), getElementTypeOrSelf(buffer), indices.front());
}

static unsigned alignmentOf(Value buffer, std::optional<uint64_t> stated = std::nullopt) {
  return stated.value_or(scalarBytes(getElementTypeOrSelf(buffer)));
}

/// Compares bits, so that it also works on NaN.
static Value compareAndSwap(LLVMEmitter &e, AtomicCasOp swap, StringRef scope) {
  Value pair = e.make<LLVM::AtomicCmpXchgOp>(addressOf(e, swap.getMemref(), swap.getIndices()),
                                             e.toBits(swap.getExpected()),
                                             e.toBits(swap.getDesired()), relaxed, relaxed, scope);
  return e.fromBits(e(e.make<LLVM::ExtractValueOp>(pair, 0)), swap.getType());
}

bool sarek::lowerAccess(LLVMEmitter &e, Operation *op, StringRef deviceScope) {
  auto load = [&](auto read, Value buffer) {
    return Values{e.make<LLVM::LoadOp>(e.lowered(read.getType()),
                                       addressOf(e, buffer, read.getIndices()),
                                       alignmentOf(buffer, read.getAlignment()))};
  };
  auto store = [&](auto write, Value buffer) {
    e.make<LLVM::StoreOp>(
        e.lowered(write.getValueToStore()), addressOf(e, buffer, write.getIndices()),
        alignmentOf(buffer, write.getAlignment()), /*isVolatile=*/false, write.getNontemporal());
    return Values();
  };
  auto scattered = [&](auto access) {
    return e.advance(addressOf(e, access.getBase(), access.getOffsets()),
                     getElementTypeOrSelf(access.getBase()), access.getIndices());
  };

  std::optional<Values> results =
      TypeSwitch<Operation *, std::optional<Values>>(op)
          .Case([&](memref::LoadOp read) { return load(read, read.getMemref()); })
          .Case([&](vector::LoadOp read) { return load(read, read.getBase()); })
          .Case([&](memref::StoreOp write) { return store(write, write.getMemref()); })
          .Case([&](vector::StoreOp write) { return store(write, write.getBase()); })
          .Case([&](vector::MaskedLoadOp read) {
            return Values{e.make<LLVM::MaskedLoadOp>(
                e.lowered(read.getType()), addressOf(e, read.getBase(), read.getIndices()),
                read.getMask(), e.lowered(read.getPassThru()), alignmentOf(read.getBase()))};
          })
          .Case([&](vector::MaskedStoreOp write) {
            e.make<LLVM::MaskedStoreOp>(e.lowered(write.getValueToStore()),
                                        addressOf(e, write.getBase(), write.getIndices()),
                                        write.getMask(), alignmentOf(write.getBase()));
            return Values();
          })
          .Case([&](vector::GatherOp read) {
            return Values{e.make<LLVM::masked_gather>(e.lowered(read.getType()), scattered(read),
                                                      read.getMask(), e.lowered(read.getPassThru()),
                                                      alignmentOf(read.getBase()))};
          })
          .Case([&](vector::ScatterOp write) {
            e.make<LLVM::masked_scatter>(e.lowered(write.getValueToStore()), scattered(write),
                                         write.getMask(), alignmentOf(write.getBase()));
            return Values();
          })
          .Case([&](AtomicLoadOp read) {
            return Values{e.make<LLVM::LoadOp>(
                e.lowered(read.getType()), addressOf(e, read.getMemref(), read.getIndices()),
                alignmentOf(read.getMemref()), false, false, false, false, relaxed, deviceScope)};
          })
          .Case([&](AtomicStoreOp write) {
            e.make<LLVM::StoreOp>(
                e.lowered(write.getValue()), addressOf(e, write.getMemref(), write.getIndices()),
                alignmentOf(write.getMemref()), false, false, false, relaxed, deviceScope);
            return Values();
          })
          .Case([&](memref::AtomicRMWOp update) {
            return Values{e.make<LLVM::AtomicRMWOp>(
                *instructionFor(update), addressOf(e, update.getMemref(), update.getIndices()),
                e.lowered(update.getValue()), relaxed, deviceScope)};
          })
          .Case([&](AtomicCasOp swap) { return Values{compareAndSwap(e, swap, deviceScope)}; })
          .Case([&](memref::AllocaOp array) {
            MemRefType type = array.getType();
            return Values{e.stack(type.getElementType(), type.getNumElements(),
                                  array.getAlignment().value_or(16))};
          })
          .Case<memref::CastOp, ReinterpretOp>(
              [&](auto cast) { return Values{e.lowered(cast.getSource())}; })
          .Default(std::nullopt);
  if (results)
    e.replace(op, *results);
  return results.has_value();
}
