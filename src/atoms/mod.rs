//! The built-in functions, one to a file, and their registry.
//!
//! To add one, write its file and give it a line below. The catalogue, the law tests and the engines follow.

mod parts;
pub mod spectrum;

pub use entrywise::lambert_w::wright_omega;
pub use operations::inf_conv::convolve;
pub use parts::{as_column, bound_variable};

use crate::expr::Atom;

/// A heading of the catalogue, with its functions.
pub struct Group {
    pub title: &'static str,
    pub atoms: &'static [&'static Atom],
}

macro_rules! registry {
    ($($group:ident $title:literal { $($file:ident: $atom:ident,)* })*) => {
        $(mod $group { $(pub mod $file;)* })*
        $($(pub use $group::$file::$atom;)*)*

        /// Every built-in function.
        pub static GROUPS: &[Group] = &[$(Group { title: $title, atoms: &[$(&$atom),*] }),*];
    };
}

registry! {
    entrywise "Entry by entry" {
        abs: ABS,
        square: SQUARE,
        pos: POS,
        neg: NEG,
        hinge: HINGE,
        squared_hinge: SQUARED_HINGE,
        pinball: PINBALL,
        scalene: SCALENE,
        huber: HUBER,
        exp: EXP,
        log: LOG,
        log1p: LOG1P,
        entr: ENTR,
        logistic: LOGISTIC,
        sigmoid: SIGMOID,
        maximum: MAXIMUM,
        minimum: MINIMUM,
        sqrt: SQRT,
        inv_pos: INV_POS,
        power: POWER,
        cosh: COSH,
        sinh: SINH,
        asinh: ASINH,
        xexp: XEXP,
        lambert_w: LAMBERT_W,
        rel_entr: REL_ENTR,
        kl_div: KL_DIV,
        sign: SIGN,
        clip: CLIP,
        soft_threshold: SOFT_THRESHOLD,
        hard_threshold: HARD_THRESHOLD,
    }
    vector "Of a vector" {
        norm1: NORM1,
        sum_squares: SUM_SQUARES,
        norm2: NORM2,
        norm_inf: NORM_INF,
        norm_p: NORM_P,
        norm: NORM,
        row_norms: ROW_NORMS,
        mixed_norm: MIXED_NORM,
        max: MAX,
        min: MIN,
        log_sum_exp: LOG_SUM_EXP,
        quad_form: QUAD_FORM,
        quad_over_lin: QUAD_OVER_LIN,
        sum_largest: SUM_LARGEST,
        sum_smallest: SUM_SMALLEST,
        cvar: CVAR,
        geo_mean: GEO_MEAN,
        inv_prod: INV_PROD,
        harmonic_mean: HARMONIC_MEAN,
        tv: TV,
        sorted_l1: SORTED_L1,
        sorted_l1_dual: SORTED_L1_DUAL,
        dotsort: DOTSORT,
        majorization_gap: MAJORIZATION_GAP,
        ptp: PTP,
        std: STD,
        variance: VARIANCE,
    }
    matrix "Of a matrix" {
        norm_fro: NORM_FRO,
        norm_nuc: NORM_NUC,
        sigma_max: SIGMA_MAX,
        lambda_max: LAMBDA_MAX,
        lambda_min: LAMBDA_MIN,
        lambda_sum_largest: LAMBDA_SUM_LARGEST,
        log_det: LOG_DET,
        tr_inv: TR_INV,
        tr_sqrt: TR_SQRT,
        von_neumann_entr: VON_NEUMANN_ENTR,
        matrix_frac: MATRIX_FRAC,
        eigenvalues: EIGENVALUES,
        eigenvectors: EIGENVECTORS,
        singular_values: SINGULAR_VALUES,
        left_vectors: LEFT_VECTORS,
        right_vectors: RIGHT_VECTORS,
    }
    sets "Sets" {
        simplex: SIMPLEX,
        capped_simplex: CAPPED_SIMPLEX,
        polyhedron: POLYHEDRON,
        second_order_cone: SECOND_ORDER_CONE,
        psd_cone: PSD_CONE,
        exp_cone: EXP_CONE,
        power_cone: POWER_CONE,
    }
    nonconvex "Not convex" {
        nonzero: NONZERO,
        norm0: NORM0,
        rank: RANK,
        mcp: MCP,
        scad: SCAD,
    }
    operations "Operations on functions" {
        perspective: PERSPECTIVE,
        inf_conv: INF_CONV,
        envelope: ENVELOPE,
        distance: DISTANCE,
        support: SUPPORT,
    }
    maps "Projections and prox maps" {
        project_simplex: PROJECT_SIMPLEX,
        project_capped_simplex: PROJECT_CAPPED_SIMPLEX,
        project_l1_ball: PROJECT_L1_BALL,
        sorted_threshold: SORTED_THRESHOLD,
        tv_denoise: TV_DENOISE,
    }
    linear "Linear" {
        sum: SUM,
        mean: MEAN,
        dot: DOT,
        diff: DIFF,
        cumsum: CUMSUM,
        trace: TRACE,
        diag: DIAG,
        vec: VEC,
        reshape: RESHAPE,
    }
    data "Data and sizes" {
        ones: ONES,
        zeros: ZEROS,
        eye: EYE,
        length: LENGTH,
        rows: ROWS,
        columns: COLUMNS,
        inv: INV,
        pinv: PINV,
        sqrtm: SQRTM,
        standardize: STANDARDIZE,
    }
    kernels "Kernel features" {
        rbf_features: RBF_FEATURES,
        poly_features: POLY_FEATURES,
        gram_features: GRAM_FEATURES,
    }
}

pub fn all() -> impl Iterator<Item = &'static Atom> {
    GROUPS.iter().flat_map(|group| group.atoms).copied()
}

pub fn find(name: &str) -> Option<&'static Atom> {
    all().find(|atom| atom.name == name)
}
