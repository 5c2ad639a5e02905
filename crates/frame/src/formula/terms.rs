//! Multiplying a formula out into terms, in R's order.

use foldhash::{HashMap, HashSet};

use super::{syntax::Node, variable::Variable};
use crate::{Error, Problem, Table, limits};

/// The variables that interact, by their positions in ascending order.
pub type Term = Vec<usize>;

/// The right-hand side of a formula, multiplied out against a table's columns.
pub struct Expansion {
    /// In order of first mention, with columns spelled as in the table.
    pub variables: Vec<Variable>,
    /// For each variable, whether the formula names it, rather than only reaching it by a dot or a range.
    pub is_named: Vec<bool>,
    /// Main effects first, then pairs, and so on.
    pub terms: Vec<Term>,
    pub intercept: bool,
    pub has_dot: bool,
}

impl Expansion {
    /// Expands `predictors`. A dot stands for every named column but those `set_aside`.
    pub fn new(predictors: &Node, table: &Table, set_aside: &[usize]) -> Result<Self, Error> {
        let mut expander = Expander {
            table,
            set_aside: set_aside.iter().copied().collect(),
            positions: HashMap::default(),
            mentions: 0,
            found: Self {
                variables: Vec::new(),
                is_named: Vec::new(),
                terms: Vec::new(),
                intercept: true,
                has_dot: false,
            },
        };
        let mut terms = expander.expand(predictors, true)?;
        terms.sort_by_key(Vec::len);
        Ok(Self { terms, ..expander.found })
    }

    /// The positions of the variables that some term has, in ascending order.
    pub fn used(&self) -> Vec<usize> {
        let mut used = self.terms.concat();
        used.sort_unstable();
        used.dedup();
        used
    }

    /// Adds `variables` as main effects, after those that are there.
    pub fn extend(&mut self, variables: impl Iterator<Item = Variable>) {
        for variable in variables {
            self.terms.push(vec![self.variables.len()]);
            self.variables.push(variable);
            self.is_named.push(true);
        }
        self.terms.sort_by_key(Vec::len);
    }
}

struct Expander<'a> {
    table: &'a Table,
    set_aside: HashSet<usize>,
    /// Each variable's position, by its text.
    positions: HashMap<String, usize>,
    mentions: usize,
    found: Expansion,
}

impl Expander<'_> {
    fn expand(&mut self, node: &Node, is_added: bool) -> Result<Vec<Term>, Error> {
        let terms = match node {
            Node::Variable(variable) => {
                let mut variable = variable.clone();
                variable.resolve(self.table)?;
                let position = self.register(variable);
                self.found.is_named[position] = true;
                vec![vec![position]]
            }
            Node::OtherColumns => {
                self.found.has_dot = true;
                self.columns(0..self.table.columns.len())
            }
            Node::Range(first, last) => {
                let (first, last) = (self.table.position(first)?, self.table.position(last)?);
                self.columns(first.min(last)..first.max(last) + 1)
            }
            Node::Intercept(is_one) => {
                self.found.intercept = *is_one == is_added;
                Vec::new()
            }
            Node::Sum(parts) => self.sum(parts, is_added)?,
            Node::Crossing(parts) | Node::Interaction(parts) => {
                let mut left = self.expand(&parts[0], is_added)?;
                for part in &parts[1..] {
                    let right = self.expand(part, is_added)?;
                    let products = self.products(&left, &right)?;
                    left = match node {
                        Node::Crossing(_) => distinct([left, right, products].concat()),
                        _ => products,
                    };
                }
                left
            }
            Node::Power(base, order) => {
                let base = self.expand(base, is_added)?;
                let mut terms = base.clone();
                for _ in 1..base.len().min(*order) {
                    terms = self.products(&base, &terms)?;
                }
                terms
            }
        };
        self.spend(terms.iter().map(Vec::len).sum())?;
        Ok(terms)
    }

    fn columns(&mut self, positions: std::ops::Range<usize>) -> Vec<Term> {
        let mut terms = Vec::new();
        for position in positions {
            let column = &self.table.columns[position];
            if !column.name.is_empty() && !self.set_aside.contains(&position) {
                terms.push(vec![self.register(Variable::Column(column.name.clone()))]);
            }
        }
        distinct(terms)
    }

    fn sum(&mut self, parts: &[(bool, Node)], is_added: bool) -> Result<Vec<Term>, Error> {
        // Numbering the terms, instead of keeping a list, makes each removal take constant time.
        let (mut arrivals, mut clock) = (HashMap::default(), 0..);
        for (is_plus, part) in parts {
            for term in self.expand(part, *is_plus == is_added)? {
                if *is_plus {
                    arrivals.entry(term).or_insert(clock.next());
                } else {
                    arrivals.remove(&term);
                }
            }
        }
        let mut terms: Vec<_> = arrivals.into_iter().collect();
        terms.sort_unstable_by_key(|&(_, arrival)| arrival);
        Ok(terms.into_iter().map(|(term, _)| term).collect())
    }

    fn products(&mut self, left: &[Term], right: &[Term]) -> Result<Vec<Term>, Error> {
        let mentions =
            |terms: &[Term], times: usize| terms.iter().map(Vec::len).sum::<usize>().saturating_mul(times);
        self.spend(mentions(left, right.len()).saturating_add(mentions(right, left.len())))?;
        let product = |a: &Term, b: &Term| {
            let mut term = [a.as_slice(), b].concat();
            term.sort_unstable();
            term.dedup();
            term
        };
        Ok(distinct(left.iter().flat_map(|a| right.iter().map(move |b| product(a, b))).collect()))
    }

    fn register(&mut self, variable: Variable) -> usize {
        *self.positions.entry(variable.to_string()).or_insert_with(|| {
            self.found.variables.push(variable);
            self.found.is_named.push(false);
            self.found.variables.len() - 1
        })
    }

    fn spend(&mut self, mentions: usize) -> Result<(), Problem> {
        self.mentions = self.mentions.saturating_add(mentions);
        if self.mentions > limits::EXPANSION { Err(Problem::ModelTooLarge) } else { Ok(()) }
    }
}

fn distinct(mut terms: Vec<Term>) -> Vec<Term> {
    let mut seen = HashSet::default();
    terms.retain(|term| seen.insert(term.clone()));
    terms
}
