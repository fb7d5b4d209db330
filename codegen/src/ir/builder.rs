//! Writing instructions. Arithmetic on constants is done at once, so a pass can see what it has made.

use std::mem::{replace, take};
use std::sync::LazyLock;

use bend_net::{Axis, Origin, Prim, Scalar};
use rustc_hash::FxHashMap;

use super::{
    Exit, Field, For, Function, FunctionId, Inst, Linkage, Measure, Module, Op, Operand, Region, Reindex, Routine,
    Type, Value, operands,
};

/// The primitive with this verb whose first operand has this type.
pub fn prim(scalar: Scalar, verb: &str) -> Prim {
    static TABLE: LazyLock<FxHashMap<(Scalar, &str), Prim>> =
        LazyLock::new(|| Prim::all().map(|prim| ((prim.inputs()[0], prim.verb()), prim)).collect());
    let table: &FxHashMap<(Scalar, &str), Prim> = &TABLE;
    *table.get(&(scalar, verb)).unwrap_or_else(|| panic!("{scalar:?} has no `{verb}`"))
}

/// What the values of some code have become in a copy of it. The others stay as they are.
#[derive(Clone, Default)]
pub struct Renaming(FxHashMap<Value, Operand>);

impl Renaming {
    pub fn of(values: &[Value], operands: &[Operand]) -> Renaming {
        Renaming(values.iter().copied().zip(operands.iter().copied()).collect())
    }

    pub fn bind(&mut self, values: &[Value], operands: &[Operand]) {
        self.0.extend(values.iter().copied().zip(operands.iter().copied()));
    }

    pub fn get(&self, operand: Operand) -> Operand {
        operand.value().and_then(|value| self.0.get(&value).copied()).unwrap_or(operand)
    }

    pub fn all(&self, operands: &[Operand]) -> Vec<Operand> {
        operands.iter().map(|&operand| self.get(operand)).collect()
    }
}

impl Function {
    /// One with a copy of a region, which uses no value but its own and ends in a return. The C compiler does not expand it.
    pub fn of(region: &Region, types: &[Type], results: &[Type]) -> Function {
        let mut b = Builder::default();
        let body = b.region(&region.params.iter().map(|param| param.ty(types)).collect::<Vec<_>>(), |b, params| {
            let mut renaming = Renaming::of(&region.params, params);
            region.insts.iter().for_each(|inst| b.copy(inst, &mut renaming, Some(types)));
            (Exit::Return, renaming.all(&region.args))
        });
        Function { linkage: Linkage::Single, types: b.types, results: results.to_vec(), body, ..Function::default() }
    }
}

#[derive(Default)]
pub struct Builder {
    /// Those of the function being written.
    pub types: Vec<Type>,
    /// Of the instructions to come.
    pub origin: Origin,
    insts: Vec<Inst>,
}

/// A region that has been begun.
#[must_use = "end the region"]
pub struct Open {
    pub params: Vec<Value>,
    outer: Vec<Inst>,
}

impl Builder {
    /// Takes a function's types, which the caller must put back.
    pub fn over(function: &mut Function) -> Builder {
        Builder { types: take(&mut function.types), ..Builder::default() }
    }

    /// Offers each instruction of a function to `rule`, after those in its regions. The rule writes what takes its
    /// place, and gives the operands that stand for its results; or else it hands the instruction back.
    pub fn rewrite(function: &mut Function, mut rule: impl FnMut(&mut Builder, Inst) -> Result<Vec<Operand>, Inst>) {
        let mut builder = Builder::over(function);
        builder.rewrite_region(&mut function.body, &mut Renaming::default(), &mut rule);
        function.types = builder.types;
    }

    /// The same for a region, whose values are this builder's.
    pub fn rewrite_region(
        &mut self,
        region: &mut Region,
        renaming: &mut Renaming,
        rule: &mut impl FnMut(&mut Builder, Inst) -> Result<Vec<Operand>, Inst>,
    ) {
        let outer = take(&mut self.insts);
        for mut inst in take(&mut region.insts) {
            inst.args = renaming.all(&inst.args);
            inst.regions.iter_mut().for_each(|inner| self.rewrite_region(inner, renaming, rule));
            let results = inst.results.clone();
            self.origin = inst.origin;
            match rule(self, inst) {
                Ok(replacements) => renaming.bind(&results, &replacements),
                Err(inst) => self.insts.push(inst),
            }
        }
        region.args = renaming.all(&region.args);
        region.insts = replace(&mut self.insts, outer);
    }

    pub fn ty(&self, operand: Operand) -> Type {
        operand.ty(&self.types)
    }

    pub fn types_of(&self, operands: &[Operand]) -> Vec<Type> {
        operands.iter().map(|&operand| self.ty(operand)).collect()
    }

    pub fn fresh(&mut self, types: &[Type]) -> Vec<Value> {
        let first = self.types.len() as u32;
        self.types.extend(types);
        (first..self.types.len() as u32).map(Value).collect()
    }

    /// Those of the innermost open region, so far.
    pub fn written(&self) -> &[Inst] {
        &self.insts
    }

    pub fn append(&mut self, inst: Inst) {
        self.insts.push(inst);
    }

    pub fn nested(&mut self, op: Op, args: Vec<Operand>, results: &[Type], regions: Vec<Region>) -> Vec<Operand> {
        let results = self.fresh(results);
        let given = operands(&results);
        self.insts.push(Inst { op, args, results, regions, origin: self.origin });
        given
    }

    /// An operation with one result.
    pub fn op(&mut self, op: Op, args: &[Operand], ty: Type) -> Operand {
        op.evaluate(args, ty).unwrap_or_else(|| self.nested(op, args.to_vec(), &[ty], Vec::new())[0])
    }

    /// The primitive with this verb, at the type of the first operand.
    pub fn prim(&mut self, verb: &str, args: &[Operand]) -> Operand {
        let prim = prim(self.ty(args[0]).scalar().expect("a primitive takes numbers"), verb);
        self.op(Op::Prim(prim), args, Type::Scalar(prim.output()))
    }

    pub fn add(&mut self, a: Operand, b: Operand) -> Operand {
        self.prim("add", &[a, b])
    }

    pub fn sub(&mut self, a: Operand, b: Operand) -> Operand {
        self.prim("sub", &[a, b])
    }

    pub fn mul(&mut self, a: Operand, b: Operand) -> Operand {
        self.prim("mul", &[a, b])
    }

    pub fn min(&mut self, a: Operand, b: Operand) -> Operand {
        self.prim("min", &[a, b])
    }

    pub fn max(&mut self, a: Operand, b: Operand) -> Operand {
        self.prim("max", &[a, b])
    }

    /// Of indices. `by` is positive, and the count is not negative.
    pub fn div_ceil(&mut self, count: Operand, by: Operand) -> Operand {
        let spare = self.sub(by, Operand::index(1));
        let rounded = self.add(count, spare);
        self.prim("div", &[rounded, by])
    }

    pub fn less(&mut self, a: Operand, b: Operand) -> Operand {
        self.prim("is_lt", &[a, b])
    }

    pub fn cast(&mut self, integer: Operand, ty: Type) -> Operand {
        if self.ty(integer) == ty { integer } else { self.op(Op::Cast, &[integer], ty) }
    }

    pub fn select(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Operand {
        self.op(Op::Select, &[test, then, otherwise], self.ty(then))
    }

    pub fn measure(&mut self, measure: Measure, view: Operand) -> Operand {
        self.op(Op::Measure(measure), &[view], measure.ty())
    }

    pub fn reindex(&mut self, reindex: Reindex, args: &[Operand]) -> Operand {
        self.op(Op::Reindex(reindex), args, self.ty(args[0]))
    }

    pub fn subview(&mut self, axis: Axis, view: Operand, start: Operand, extent: Operand) -> Operand {
        self.op(Op::Subview(Axis(axis.number())), &[view, start, extent], self.ty(view))
    }

    pub fn load(&mut self, field: Field, view: Operand, index: Operand, ty: Type) -> Operand {
        self.op(Op::Load(field), &[view, index], ty)
    }

    pub fn store(&mut self, field: Field, view: Operand, index: Operand, value: Operand) {
        self.nested(Op::Store(field), vec![view, index, value], &[], Vec::new());
    }

    /// A routine that gives something other than a view.
    pub fn get(&mut self, routine: Routine, args: &[Operand]) -> Operand {
        self.op(Op::Routine(routine), args, routine.signature().1[0])
    }

    /// A routine that gives nothing.
    pub fn run(&mut self, routine: Routine, args: &[Operand]) {
        self.nested(Op::Routine(routine), args.to_vec(), &[], Vec::new());
    }

    pub fn begin(&mut self, params: &[Type]) -> Open {
        Open { params: self.fresh(params), outer: take(&mut self.insts) }
    }

    pub fn end(&mut self, open: Open, (exit, args): (Exit, Vec<Operand>)) -> Region {
        Region { params: open.params, insts: replace(&mut self.insts, open.outer), exit, args }
    }

    /// `write` is given the parameters, and answers the exit and its arguments.
    pub fn region(
        &mut self,
        params: &[Type],
        write: impl FnOnce(&mut Builder, &[Operand]) -> (Exit, Vec<Operand>),
    ) -> Region {
        let open = self.begin(params);
        let exit = write(self, &operands(&open.params));
        self.end(open, exit)
    }

    /// A region without parameters that yields.
    pub fn arm(&mut self, write: impl FnOnce(&mut Builder) -> Vec<Operand>) -> Region {
        self.region(&[], |builder, _| (Exit::Yield, write(builder)))
    }

    /// A switch on a truth, between regions of which any that yield agree on the types.
    pub fn branch(&mut self, test: Operand, then: Region, otherwise: Region) -> Vec<Operand> {
        let yielding = [&then, &otherwise].into_iter().find(|arm| arm.exit == Exit::Yield);
        let types = yielding.map(|arm| self.types_of(&arm.args)).unwrap_or_default();
        self.nested(Op::Switch(vec![0]), vec![test], &types, vec![otherwise, then])
    }

    /// Only the side that is taken is written, if the test is a constant.
    pub fn if_else(
        &mut self,
        test: Operand,
        then: impl FnOnce(&mut Builder) -> Vec<Operand>,
        otherwise: impl FnOnce(&mut Builder) -> Vec<Operand>,
    ) -> Vec<Operand> {
        match test.constant() {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => {
                let (then, otherwise) = (self.arm(then), self.arm(otherwise));
                self.branch(test, then, otherwise)
            }
        }
    }

    /// Writes what happens only if the test is true.
    pub fn when(&mut self, test: Operand, then: impl FnOnce(&mut Builder)) {
        let then = |builder: &mut Builder| {
            then(builder);
            Vec::new()
        };
        self.if_else(test, then, |_| Vec::new());
    }

    /// Takes the exit if the test is true.
    pub fn leave_if(&mut self, test: Operand, exit: Exit, args: Vec<Operand>) {
        let stay = self.arm(|_| Vec::new());
        self.branch(test, Region { exit, args, ..Region::default() }, stay);
    }

    /// `body` is given the counter and the carried values, and answers their next ones.
    pub fn for_loop(
        &mut self,
        attributes: For,
        count: Operand,
        first: &[Operand],
        body: impl FnOnce(&mut Builder, Operand, &[Operand]) -> Vec<Operand>,
    ) -> Vec<Operand> {
        if count.constant().is_some_and(|count| count <= 0) {
            return first.to_vec();
        }
        let types = self.types_of(first);
        let params = [&[Type::INDEX], &types[..]].concat();
        let region = self.region(&params, |builder, params| (Exit::Yield, body(builder, params[0], &params[1..])));
        self.nested(Op::For(attributes), [&[count], first].concat(), &types, vec![region])
    }

    /// `body` answers the values with which to continue, and may leave before that with ones of the same types.
    pub fn repeat(
        &mut self,
        first: &[Operand],
        body: impl FnOnce(&mut Builder, &[Operand]) -> Vec<Operand>,
    ) -> Vec<Operand> {
        let types = self.types_of(first);
        let region = self.region(&types, |builder, params| (Exit::Continue, body(builder, params)));
        self.nested(Op::Loop, first.to_vec(), &types, vec![region])
    }

    /// Writes a copy of an instruction, with values of its own. `source` has the types of the function that it is from,
    /// if that is another.
    pub fn copy(&mut self, inst: &Inst, renaming: &mut Renaming, source: Option<&[Type]>) {
        let types_of = |builder: &Builder, values: &[Value]| -> Vec<Type> {
            values.iter().map(|value| value.ty(source.unwrap_or(&builder.types))).collect()
        };
        let outer = self.origin;
        self.origin = inst.origin.or(outer);
        let regions = inst.regions.iter().map(|region| {
            self.region(&types_of(self, &region.params), |builder, params| {
                renaming.bind(&region.params, params);
                region.insts.iter().for_each(|inst| builder.copy(inst, renaming, source));
                (region.exit, renaming.all(&region.args))
            })
        });
        let regions = regions.collect();
        let results = self.nested(inst.op.clone(), renaming.all(&inst.args), &types_of(self, &inst.results), regions);
        renaming.bind(&inst.results, &results);
        self.origin = outer;
    }

    /// Makes a function of a region. It takes the region's parameters and then the values that it captures, which are given.
    pub fn outline(&self, module: &mut Module, name: String, mut region: Region) -> (FunctionId, Vec<Operand>) {
        let captures = region.captures();
        region.params.extend(&captures);
        let function = Function::of(&region, &self.types, &self.types_of(&region.args));
        (module.add(Function { name, origin: self.origin, ..function }), operands(&captures))
    }

    /// Writes a copy of a region's instructions, for these parameters, and gives the arguments of its exit.
    pub fn expand(&mut self, region: &Region, params: &[Operand]) -> Vec<Operand> {
        let mut renaming = Renaming::of(&region.params, params);
        region.insts.iter().for_each(|inst| self.copy(inst, &mut renaming, None));
        renaming.all(&region.args)
    }
}
