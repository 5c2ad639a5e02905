//! From a draft to a design: its recipe, its names and its values.

use super::{
    coding,
    design::{Design, Term},
    draft::Draft,
    matrix,
    recipe::{Ingredient, Part, Recipe},
    request::{DesignOptions, Model},
    roles,
    side::{self, SideColumn, Values},
    values::{self, Source},
};
use crate::{
    Error, Problem, Table,
    formula::Variable,
    note::merged,
    resources::{copied, map_each, retain},
};

impl Table {
    /// Builds the design matrix of `model`, reusing the table's memory as it goes.
    pub fn design(self, model: &Model) -> Result<Design, Error> {
        self.design_with(model, &DesignOptions::default())
    }

    /// As [`design`](Self::design), with columns reserved, lines skipped or missing values filled.
    pub fn design_with(mut self, model: &Model, options: &DesignOptions) -> Result<Design, Error> {
        let formula = model.formula()?;
        let design = Draft::new(&mut self, formula, options).and_then(assemble);
        design.map_err(|error| self.blamed(error))
    }
}

fn assemble(mut draft: Draft) -> Result<Design, Error> {
    let used = draft.expansion.used();
    let variables: Vec<_> =
        used.iter().map(|&position| draft.expansion.variables[position].clone()).collect();
    let labels: Vec<_> = variables.iter().map(Variable::label).collect();
    let renumbered = |term: &Vec<usize>| {
        term.iter().map(|variable| used.partition_point(|used| used < variable)).collect()
    };
    let terms: Vec<Vec<usize>> = draft.expansion.terms.iter().map(renumbered).collect();

    let ingredients: Vec<_> = variables.iter().map(|variable| ingredient(variable, &draft)).collect();
    let level_counts: Vec<_> = ingredients.iter().map(Ingredient::level_count).collect();
    let columns = coding::columns(&terms, &level_counts, draft.expansion.intercept)?;
    let mut end = 0;
    let model_terms = terms.iter().zip(&columns).map(|(term, columns)| {
        end += columns.len();
        let is_categorical = term.iter().any(|&variable| level_counts[variable].is_some());
        let variables: Vec<_> = term.iter().map(|&variable| &variables[variable]).collect();
        describe(&variables, end - columns.len()..end, is_categorical)
    });
    let model_terms = model_terms.collect();
    let recipe = recipe(ingredients, columns.into_iter().flatten().collect(), &mut draft);
    let names: Vec<_> = recipe.columns.iter().map(|parts| column_name(parts, &recipe, &labels)).collect();

    let side = side_columns(&mut draft)?;
    let mut lines = draft.table.lines.all(draft.table.rows)?;
    let response = draft.response.clone();
    let mut values = values(&variables.iter().chain(&response).collect::<Vec<_>>(), &mut draft)?;
    if draft.is_complete.contains(&false) {
        retain(&mut lines, &draft.is_complete);
    }
    let y = response.as_ref().and_then(|_| values.pop());
    let x = matrix::build(&recipe.columns, values, lines.len(), |row, column| {
        Err(Problem::Undefined.on_line(lines[row]).in_column(&names[column]))
    })?;
    let mut design = Design {
        x,
        y,
        response: response.as_ref().map(Variable::label),
        terms: names,
        model_terms,
        references: references(&recipe, &labels),
        intercept: draft.expansion.intercept,
        rows_dropped: draft.table.rows - lines.len(),
        lines,
        numbering: draft.table.numbering,
        side,
        notes: merged(std::mem::take(&mut draft.table.notes)),
        recipe,
        file: draft.table.file.clone(),
        response_sources: sources(&response.iter().collect::<Vec<_>>()),
    };
    design.mark_side_in_model();
    Ok(design)
}

fn ingredient(variable: &Variable, draft: &Draft) -> Ingredient {
    match (variable.clone(), draft.categories(variable)) {
        (Variable::Column(column) | Variable::Factor { column, .. }, Some(categories)) => {
            Ingredient::Category { column, levels: categories.labels.clone() }
        }
        (Variable::Column(column) | Variable::Factor { column, .. }, None) => Ingredient::Number { column },
        (Variable::Calculated(it), _) if it.is_condition() => Ingredient::Condition { text: it.to_string() },
        (Variable::Calculated(it), _) => Ingredient::Expression { text: it.to_string() },
        (Variable::WasMissing(column), _) => Ingredient::WasMissing { column },
    }
}

fn recipe(variables: Vec<Ingredient>, columns: Vec<Vec<Part>>, draft: &mut Draft) -> Recipe {
    let response = draft.response.as_ref().map(|response| match response {
        Variable::Calculated(calculation) => Ingredient::Expression { text: calculation.to_string() },
        _ => Ingredient::Number { column: response.label() },
    });
    let signed =
        draft.table.columns.iter().zip(&draft.readings).filter(|(_, reading)| reading.is_percentages);
    let signed: Vec<_> = signed.map(|(column, _)| column.name.clone()).collect();
    Recipe {
        variables,
        columns,
        missing: draft.table.markers.added().to_vec(),
        response,
        medians: draft.medians.take(),
        percentages: draft.table.is_text.then_some(signed),
        past: draft.past.take(),
    }
}

/// The term that is the product of `variables`.
fn describe(variables: &[&Variable], columns: std::ops::Range<usize>, is_categorical: bool) -> Term {
    let mut powers: Vec<(String, u32)> = Vec::new();
    for variable in variables.iter().filter(|_| !is_categorical) {
        let factors =
            if let Variable::Calculated(it) = variable { it.powers() } else { vec![(variable.label(), 1)] };
        for (base, power) in factors {
            match powers.iter_mut().find(|(known, _)| *known == base) {
                Some((_, total)) => *total = total.saturating_add(power),
                None => powers.push((base, power)),
            }
        }
    }
    let labels: Vec<_> = variables.iter().map(|variable| variable.label()).collect();
    Term {
        name: labels.join(":"),
        columns,
        is_categorical,
        sources: sources(variables),
        powers,
        variables: labels,
    }
}

/// The names of the columns that `variables` are made from, each once.
fn sources(variables: &[&Variable]) -> Vec<String> {
    let mut names: Vec<_> =
        variables.iter().flat_map(|variable| variable.reads()).map(|(name, _)| name).collect();
    if names.len() > 1 {
        let mut seen = foldhash::HashSet::default();
        names.retain(|&name| seen.insert(name));
    }
    names.into_iter().map(String::from).collect()
}

fn side_columns(draft: &mut Draft) -> Result<Vec<SideColumn>, Error> {
    let (columns, readings) = (&draft.table.columns, &mut draft.readings);
    let candidates =
        (0..readings.len()).filter(|&it| readings[it].could_be_label && readings[it].side.is_none());
    let (identifiers, others): (Vec<_>, Vec<_>) =
        candidates.partition(|&column| readings[column].is_identifier);
    let taken = side::affordable(columns, identifiers.into_iter().chain(others));
    let cells = draft.table.rows * taken.len();
    for (column, numbers) in map_each(taken, cells, |column| (column, copied(&columns[column].numbers))) {
        readings[column].side = Some(Values::Numbers(numbers?));
    }
    if draft.is_complete.contains(&false) {
        let sides: Vec<_> = readings.iter_mut().filter_map(|reading| reading.side.as_mut()).collect();
        let cells = draft.table.rows * sides.len();
        map_each(sides, cells, |values| values.retain(&draft.is_complete));
    }
    let side = columns.iter().zip(readings).zip(1..).filter_map(|((column, reading), number)| {
        let values = reading.side.take()?;
        Some(SideColumn {
            name: if column.name.is_empty() { format!("column {number}") } else { column.name.clone() },
            values,
            in_model: false,
            is_reserved: reading.usage.job.is_some(),
            is_identifier: reading.is_identifier,
            is_named_like_identifier: roles::naming(&column.name) >= roles::Naming::Likely,
            is_in_formula: reading.usage.by_name || reading.usage.as_numbers || reading.usage.as_factor,
            is_named_like_time: roles::is_named_like_time(&column.name),
        })
    });
    Ok(side.collect())
}

/// The values of `variables` in the complete rows.
fn values(variables: &[&Variable], draft: &mut Draft) -> Result<Vec<Vec<f64>>, Error> {
    let mut marks = std::mem::take(&mut draft.marks);
    let sources = variables.iter().map(|&variable| {
        Ok(match (variable, draft.categories(variable)) {
            (_, Some(categories)) => Source::Ready(copied(&categories.codes)?),
            (Variable::Calculated(calculation), _) => Source::Calculated(calculation),
            (Variable::WasMissing(column), _) => Source::Ready(marks.remove(column).unwrap_or_default()),
            (Variable::Column(column) | Variable::Factor { column, .. }, _) => {
                Source::Column(draft.column(column))
            }
        })
    });
    let sources = sources.collect::<Result<_, Error>>()?;
    draft.readings.clear();
    let values = values::take(draft.table, sources, &draft.previous)?;

    let (is_complete, lines) = (&draft.is_complete, &draft.table.lines);
    let (drops_rows, cells) = (is_complete.contains(&false), is_complete.len() * variables.len());
    Error::earliest(map_each(values.into_iter().zip(variables).collect(), cells, |(mut values, variable)| {
        if let Variable::Calculated(_) = variable
            && let Some(row) = (0..values.len()).find(|&row| is_complete[row] && !values[row].is_finite())
        {
            return Err(Problem::Undefined.on_line(lines.of(row)).in_column(&variable.label()));
        }
        if drops_rows {
            retain(&mut values, is_complete);
        }
        Ok(values)
    }))
}

fn references(recipe: &Recipe, labels: &[String]) -> Vec<(String, String)> {
    let mut has_reference: Vec<_> = recipe.variables.iter().map(|it| it.level_count().is_some()).collect();
    let firsts = recipe.columns.iter().flatten().filter(|part| part.level == Some(0));
    firsts.for_each(|part| has_reference[part.variable] = false);
    let reference = |position: usize| (labels[position].clone(), recipe.variables[position].level(0).into());
    (0..labels.len()).filter(|&position| has_reference[position]).map(reference).collect()
}

fn column_name(parts: &[Part], recipe: &Recipe, labels: &[String]) -> String {
    let names = parts.iter().map(|&Part { variable, level }| {
        format!("{}{}", labels[variable], level.map_or("", |level| recipe.variables[variable].level(level)))
    });
    names.collect::<Vec<_>>().join(":")
}
