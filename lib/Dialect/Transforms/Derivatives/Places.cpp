#include "Dialect/Transforms/Derivatives/Places.h"

#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

using Predicate = arith::CmpIPredicate;

Form Form::operator+(const Form &other) const {
  Form sum = *this;
  sum.constant += other.constant;
  for (const Term &term : other.terms) {
    auto *alike = llvm::find_if(sum.terms, [&](const Term &own) {
      return own.axis == term.axis && own.symbol == term.symbol;
    });
    if (alike == sum.terms.end())
      sum.terms.push_back(term);
    else if ((alike->factor += term.factor) == 0)
      sum.terms.erase(alike);
  }
  return sum;
}

Form Form::operator*(int64_t factor) const {
  Form product = factor == 0 ? Form() : *this;
  product.constant *= factor;
  for (Term &term : product.terms)
    term.factor *= factor;
  return product;
}

std::optional<int64_t> Form::asConstant() const {
  return terms.empty() ? std::optional(constant) : std::nullopt;
}

SmallVector<int> Form::axes() const {
  SmallVector<int> all;
  for (const Term &term : terms)
    if (term.axis != noAxis && !llvm::is_contained(all, term.axis))
      all.push_back(term.axis);
  llvm::sort(all);
  return all;
}

Form Form::strideOf(int axis) const {
  Form stride;
  for (const Term &term : terms)
    if (term.axis == axis)
      stride = stride + (term.symbol.isConstant() ? Form(term.factor)
                                                  : Form({noAxis, term.symbol, term.factor}));
  return stride;
}

Form Form::without(int axis) const {
  Form rest = *this;
  llvm::erase_if(rest.terms, [&](const Term &term) { return term.axis == axis; });
  return rest;
}

Value Form::emit(Emitter &e, ValueRange point) const {
  Scalar sum = e.index(0);
  for (const auto &[axis, symbol, factor] : terms) {
    Scalar product = axis == noAxis ? e.index(1) : e(point[axis]);
    if (symbol.isDimension())
      product = product * e.dim(symbol.value, symbol.number);
    else if (!symbol.isConstant())
      product = product * e(symbol.value).signedTo(e.getIndexType());
    sum = factor == -1 ? sum - product : product * factor + sum;
  }
  return sum + constant;
}

/// Numbers beyond this are more likely hashes, which wrap, than indices.
static bool isModest(const Form &form) {
  constexpr int64_t largestConstant = INT32_MAX, largestFactor = 1 << 20;
  return form.constant >= -largestConstant && form.constant <= largestConstant &&
         llvm::all_of(form.terms, [](const Form::Term &term) {
           return std::abs(term.factor) <= largestFactor;
         });
}

static unsigned widthOf(Value value) {
  return value.getType().isIndex() ? 64 : value.getType().getIntOrFloatBitWidth();
}

Places::Places(Emitter &e, Contribution contribution) : e(e), ahead(contribution.loop) {
  for (auto [number, axis, size] : llvm::enumerate(contribution.axes(), contribution.sizes())) {
    forms[axis] = Form({static_cast<int>(number), {}, 1});
    sizes.push_back(formOfSize(size));
  }
  least.resize(sizes.size());
  limits.resize(sizes.size());
  for (Value index : contribution.place()) {
    MaybeForm form = formOf(index);
    isAffine &= form.has_value();
    place.push_back(form.value_or(Form()));
  }
  // A condition that fails leaves the first axis empty, so there must be one.
  isAffine &= !sizes.empty() || conditions.empty();
}

Value sarek::unclamped(Value size) {
  auto clamp = size.getDefiningOp<arith::MaxSIOp>();
  return clamp && matchPattern(clamp.getRhs(), m_Zero()) ? unclamped(clamp.getLhs()) : size;
}

Form Places::formOfSize(Value size) { return *formOf(unclamped(size)); }

Places::MaybeForm Places::formOf(Value value) {
  if (auto known = forms.find(value); known != forms.end())
    return known->second;
  MaybeForm form;
  if (ahead.canCompute(value)) {
    form = ofInvariant(ahead.compute(e, value, computed));
  } else if (Operation *op = value.getDefiningOp();
             op && value.getType().isIntOrIndex() && widthOf(value) >= 32) {
    form = ofLinear(op);
    if (!form)
      form = ofPiecewise(op);
    if (form && !isModest(*form))
      form.reset();
  }
  return forms[value] = form;
}

Form Places::ofInvariant(Value value) {
  Size size = Size::of(value);
  MaybeForm form;
  if (size.isConstant())
    form = size.number;
  else if (size.isDimension())
    form = Form({Form::noAxis, size, 1});
  else if (size.value != value)
    form = formOf(size.value);
  else if (Operation *op = value.getDefiningOp();
           op && widthOf(value) >= 32 && !isa<arith::MulIOp>(op))
    form = ofLinear(op);
  return form && isModest(*form) ? *form : Form({Form::noAxis, {value}, 1});
}

Places::MaybeForm Places::ofLinear(Operation *op) {
  if (isa<CheckOp>(op))
    return formOf(op->getOperand(0));
  if (isa<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(op)) {
    MaybeForm form = formOf(op->getOperand(0));
    auto mayBeWide = [](const Form::Term &term) {
      return !term.symbol.isConstant() && !term.symbol.isDimension() &&
             widthOf(term.symbol.value) > 32;
    };
    return form && widthOf(op->getResult(0)) == 32 && llvm::any_of(form->terms, mayBeWide)
               ? MaybeForm()
               : form;
  }
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return {};
  MaybeForm a = formOf(op->getOperand(0)), b = formOf(op->getOperand(1));
  if (!a || !b)
    return {};
  if (!isa<arith::MulIOp>(op))
    return isa<arith::AddIOp>(op) ? *a + *b : *a - *b;

  if (a->axes().empty())
    std::swap(a, b);
  if (std::optional<int64_t> factor = b->asConstant())
    return *a * *factor;
  if (!b->axes().empty())
    return {};
  Form rest = *a, product;
  for (int axis : a->axes()) {
    std::optional<int64_t> stride = a->strideOf(axis).asConstant();
    if (!stride)
      return {};
    product = product + Form({axis, {}, 1}) * (*stride * b->constant);
    for (const Form::Term &term : b->terms)
      product = product + Form({axis, term.symbol, *stride * term.factor});
    rest = rest.without(axis);
  }
  if (std::optional<int64_t> offset = rest.asConstant())
    return product + *b * *offset;
  Scalar offset = e(rest.emit(e));
  return product + Form({Form::noAxis, {offset * b->emit(e)}, 1});
}

Places::MaybeForm Places::ofPiecewise(Operation *op) {
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    bool isThenFixed = ahead.canCompute(select.getTrueValue());
    bool isElseFixed = ahead.canCompute(select.getFalseValue());
    std::optional<bool> taken =
        pin(select.getCondition(),
            isThenFixed == isElseFixed ? std::nullopt : std::optional(isElseFixed));
    return taken ? formOf(*taken ? select.getTrueValue() : select.getFalseValue()) : MaybeForm();
  }
  bool isWidening =
      isa<arith::ExtUIOp, arith::IndexCastUIOp>(op) && widthOf(op->getResult(0)) == 64;
  if (!isWidening && !isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
                          arith::RemSIOp, arith::RemUIOp>(op))
    return {};
  MaybeForm a = formOf(op->getOperand(0));
  if (!a || isWidening)
    return a && requireNotNegative(*a) ? a : MaybeForm();
  if (isa<arith::RemSIOp, arith::RemUIOp>(op))
    return ofRemainder(*a, op->getOperand(1));

  MaybeForm b = formOf(op->getOperand(1));
  if (!b || (isa<arith::MinUIOp, arith::MaxUIOp>(op) &&
             !(requireNotNegative(*a) && requireNotNegative(*b))))
    return {};
  if (a->axes().empty())
    std::swap(a, b);
  return requireNotNegative(isa<arith::MinSIOp, arith::MinUIOp>(op) ? *b - *a : *a - *b)
             ? a
             : MaybeForm();
}

/// A divisor, without the selects that keep it from being 0 or -1.
static Value unguarded(Value divisor) {
  auto select = divisor.getDefiningOp<arith::SelectOp>();
  auto test = select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  std::optional<int64_t> odd = test ? getConstantIntValue(test.getRhs()) : std::nullopt;
  if (!odd || *odd > 0 ||
      (test.getPredicate() != Predicate::eq && test.getPredicate() != Predicate::ne))
    return divisor;
  Value usual =
      test.getPredicate() == Predicate::eq ? select.getFalseValue() : select.getTrueValue();
  return usual == test.getLhs() ? unguarded(usual) : divisor;
}

Places::MaybeForm Places::ofRemainder(const Form &dividend, Value divisor) {
  MaybeForm modulus = formOf(unguarded(divisor));
  if (!modulus || !modulus->axes().empty())
    return {};
  double turns = guess(*modulus) > 0 ? std::clamp(guess(dividend) / guess(*modulus), 0.0, 4.0) : 0;
  // Many turns leave too little in the box.
  if (turns > 2)
    return {};
  Form rest = dividend - *modulus * static_cast<int64_t>(turns);
  return requireNotNegative(rest) && requireNotNegative(*modulus - rest - 1) ? rest : MaybeForm();
}

std::optional<bool> Places::pin(Value condition, std::optional<bool> wanted) {
  Operation *op = condition.getDefiningOp();
  if (std::optional<int64_t> constant = getConstantIntValue(condition))
    return *constant != 0;
  auto test = dyn_cast_if_present<arith::CmpIOp>(op);
  bool isEquality = test && llvm::is_contained({Predicate::eq, Predicate::ne}, test.getPredicate());
  if (isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op) ||
      (isEquality && widthOf(test.getLhs()) == 1)) {
    std::optional<bool> a = pin(op->getOperand(0)), b = pin(op->getOperand(1));
    if (!a || !b)
      return {};
    if (isa<arith::AndIOp, arith::OrIOp>(op))
      return isa<arith::AndIOp>(op) ? *a && *b : *a || *b;
    return (*a != *b) != (test && test.getPredicate() == Predicate::eq);
  }

  MaybeForm a = test ? formOf(test.getLhs()) : MaybeForm(),
            b = test ? formOf(test.getRhs()) : MaybeForm();
  if (!a || !b)
    return {};
  using enum arith::CmpIPredicate;
  Predicate predicate = test.getPredicate();
  if (llvm::is_contained({ult, ule, ugt, uge}, predicate) &&
      !(requireNotNegative(*a) && requireNotNegative(*b)))
    return {};
  if (isEquality)
    return requireNotNegative((guess(*a) > guess(*b) ? *a - *b : *b - *a) - 1)
               ? std::optional(predicate == ne)
               : std::nullopt;
  // The comparison holds where this is not negative.
  Form margin = llvm::is_contained({slt, sle, ult, ule}, predicate) ? *b - *a : *a - *b;
  margin.constant -= llvm::is_contained({slt, sgt, ult, ugt}, predicate);
  bool holds = wanted.value_or(guess(margin) >= 0);
  return requireNotNegative(holds ? margin : margin * -1 - 1) ? std::optional(holds) : std::nullopt;
}

bool Places::isNeverNegative(Form form) const {
  for (int axis : form.axes())
    if (std::optional<int64_t> stride = form.strideOf(axis).asConstant(); stride && *stride < 0)
      form = form.without(axis) + (sizes[axis] - 1) * *stride;
  return form.constant >= 0 && llvm::all_of(form.terms, [](const Form::Term &term) {
           return term.factor > 0 && (term.symbol.isConstant() || term.symbol.isDimension());
         });
}

bool Places::requireNotNegative(const Form &form) {
  if (isNeverNegative(form))
    return true;
  SmallVector<int> axes = form.axes();
  if (axes.empty())
    return conditions.push_back(form), true;
  int64_t stride = form.strideOf(axes[0]).asConstant().value_or(0);
  if (axes.size() > 1 || std::abs(stride) != 1)
    return false;
  Form rest = form.without(axes[0]);
  if (stride == 1)
    least[axes[0]].push_back(rest * -1);
  else
    limits[axes[0]].push_back(rest + 1);
  return true;
}

/// The value in the middle of the space, if sizes are large and other symbols are 0.
double Places::guess(const Form &form) const {
  constexpr double large = 1 << 20;
  auto isSize = [&](Size symbol) {
    return symbol.isDimension() || llvm::any_of(sizes, [&](const Form &size) {
             return llvm::is_contained(
                 llvm::map_range(size.terms, std::mem_fn(&Form::Term::symbol)), symbol);
           });
  };
  auto value = static_cast<double>(form.constant);
  for (const auto &[axis, symbol, factor] : form.terms)
    value += static_cast<double>(factor) *
             (axis == Form::noAxis ? 1 : (guess(sizes[axis]) - 1) / 2) *
             (symbol.isConstant() ? 1 : large * isSize(symbol));
  return value;
}
