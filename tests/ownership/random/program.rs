//! Random programs. Every def keeps the shapes of its views and suits any size, so any may be called from anywhere.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Array,
    Slice,
    Tile,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    Halves,
    Along,
    Rows,
    Columns,
}

/// Something that a value is put into and taken out of.
#[derive(Clone, Copy, Debug)]
pub enum Carrier {
    Record,
    Closure,
    Choice,
    Cell,
    Chain,
}

/// An index into [`Program::defs`].
pub type Id = usize;

/// Each def also takes a number `k`, from which it draws its indices, cells and choices at run time.
#[derive(Clone, Copy, Debug)]
pub enum Code {
    // From a view to a view.
    Exchange,
    /// Matches an array down to its leaves, and rebuilds it.
    Map,
    Then(Id, Id),
    Choose(Id, Id),
    /// Splits, and hands the parts to a def that joins them.
    Split(Way, Id),
    /// Splits in three, works on each pair of neighbours, and joins the left two first or the right two.
    Thirds {
        way: Way,
        pairs: [Id; 2],
        left_first: bool,
    },
    Tree {
        way: Way,
        leaf: Id,
        pair: Id,
    },
    Lend {
        carrier: Carrier,
        keeps_reader: bool,
    },
    /// Works on the same cells as another kind of view.
    Convert(Id),
    /// Drops the view for a new one.
    Renew,
    Clone,
    Refreeze,

    // From two views to two.
    Fork(Id, Id),
    Cross,
    ThenPair(Id, Id),
    ChoosePair(Id, Id),
    Repeat(Id),
    Carry(Carrier),
    /// Lends the first while the second is written.
    ReadFirst(Id),

    // From two views to one.
    Glue {
        way: Way,
        pair: Id,
        in_closure: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Single,
    Pair,
    Glue(Way),
}

pub struct Def {
    pub kind: Kind,
    pub code: Code,
    role: Role,
    depth: u32,
}

/// One line of output: the digest of what a def makes of a new view.
pub struct Trial {
    pub def: Id,
    pub length: u32,
    pub k: u32,
}

pub struct Program {
    /// Callees come first.
    pub defs: Vec<Def>,
    pub trials: Vec<Trial>,
    pub is_boxed: bool,
    /// Whether it is made only of steps that must be proved.
    pub is_tame: bool,
    rng: Rng,
}

impl Program {
    pub fn random(seed: u64, trials: usize) -> Program {
        let (is_boxed, is_tame) = (seed % 2 == 1, seed % 5 == 4);
        let mut program =
            Program { defs: Vec::new(), trials: Vec::new(), is_boxed, is_tame, rng: Rng::with_seed(seed) };
        for _ in 0..trials {
            let (kind, length) = match program.rng.bool() {
                true => (Kind::Array, 1 << program.rng.u32(2..6)),
                false => (Kind::Slice, 6 * program.rng.u32(1..7) + program.rng.u32(0..2)),
            };
            let trial = Trial { def: program.def(kind, Role::Single, 6), length, k: program.rng.u32(..) };
            program.trials.push(trial);
        }
        program
    }

    /// A new def or, so that defs have several callers, an old one.
    fn def(&mut self, kind: Kind, role: Role, depth: u32) -> Id {
        let suits = |&id: &Id| (self.defs[id].kind, self.defs[id].role, self.defs[id].depth) == (kind, role, depth);
        let old: Vec<_> = (0..self.defs.len()).filter(suits).collect();
        if let Some(id) = self.rng.choice(old).filter(|_| self.rng.u32(0..4) == 0) {
            return id;
        }
        let code = match role {
            Role::Single => self.single(kind, depth),
            Role::Pair => self.pair(kind, depth),
            Role::Glue(way) => Code::Glue { way, pair: self.def(kind, Role::Pair, depth), in_closure: self.rng.bool() },
        };
        self.defs.push(Def { kind, code, role, depth });
        self.defs.len() - 1
    }

    /// Rare, so that most programs have some joins that are proved beside some that are not.
    fn makes_trouble(&mut self) -> bool {
        !self.is_tame && self.rng.u32(0..9) == 0
    }

    fn carrier(&mut self, is_followed: bool) -> Carrier {
        let all = [Carrier::Record, Carrier::Closure, Carrier::Choice, Carrier::Cell, Carrier::Chain];
        all[self.rng.usize(if is_followed { 0..3 } else { 0..5 })]
    }

    fn single(&mut self, kind: Kind, depth: u32) -> Code {
        let way = match kind {
            Kind::Array => Way::Halves,
            Kind::Slice => Way::Along,
            Kind::Tile if self.rng.bool() => Way::Rows,
            Kind::Tile => Way::Columns,
        };
        if self.makes_trouble() {
            return match (kind, self.rng.u32(0..5)) {
                (_, 0) => Code::Renew,
                (Kind::Tile, _) => Code::Convert(self.def(Kind::Slice, Role::Single, depth.saturating_sub(1))),
                (_, 1) => Code::Clone,
                (_, 2) => Code::Refreeze,
                _ => Code::Lend { carrier: self.carrier(false), keeps_reader: true },
            };
        }
        let Some(less) = depth.checked_sub(1) else {
            // A rebuilt leaf is known to stay in place only if it holds a number.
            if kind == Kind::Array && !(self.is_tame && self.is_boxed) && self.rng.u32(0..3) == 0 {
                return Code::Map;
            }
            let lends = kind != Kind::Tile && self.rng.bool();
            return if lends {
                Code::Lend { carrier: self.carrier(false), keeps_reader: false }
            } else {
                Code::Exchange
            };
        };
        let (choice, left_first) = (self.rng.u32(0..8), self.rng.bool());
        let mut def = |role| self.def(kind, role, less);
        match (choice, kind) {
            (0, _) => Code::Then(def(Role::Single), def(Role::Single)),
            (1, _) => Code::Choose(def(Role::Single), def(Role::Single)),
            (2, _) => Code::Tree { way, leaf: def(Role::Single), pair: def(Role::Pair) },
            (3, Kind::Slice | Kind::Tile) => {
                Code::Thirds { way, pairs: [def(Role::Pair), def(Role::Pair)], left_first }
            }
            (4, Kind::Array) => Code::Convert(self.def(Kind::Slice, Role::Single, depth)),
            (4 | 5, Kind::Slice) => Code::Convert(self.def(Kind::Tile, Role::Single, depth)),
            _ => Code::Split(way, def(Role::Glue(way))),
        }
    }

    fn pair(&mut self, kind: Kind, depth: u32) -> Code {
        if self.makes_trouble() {
            return if self.rng.u32(0..3) == 0 { Code::Carry(self.carrier(false)) } else { Code::Cross };
        }
        let Some(less) = depth.checked_sub(1) else { return Code::Carry(self.carrier(true)) };
        let choice = self.rng.u32(0..8);
        let mut def = |role| self.def(kind, role, less);
        match choice {
            0 => Code::ThenPair(def(Role::Pair), def(Role::Pair)),
            1 => Code::ChoosePair(def(Role::Pair), def(Role::Pair)),
            2 => Code::Repeat(def(Role::Pair)),
            3 if kind != Kind::Tile => Code::ReadFirst(def(Role::Single)),
            _ => Code::Fork(def(Role::Single), def(Role::Single)),
        }
    }
}
